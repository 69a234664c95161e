package org.apache.xtable.engine.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.ParquetSourceTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ITParquetToHudi extends ParquetContract {
  ITParquetToHudi() {
    super(Direction.PARQUET_TO_HUDI);
  }

  @ParameterizedTest
  @CsvSource({
    "b, false",
    "b, true",
    "__HIVE_DEFAULT_PARTITION__, false",
    "__HIVE_DEFAULT_PARTITION__, true"
  })
  void neitherNeedsNorRecreatesADroppedPartitionsFolder(String part, boolean restates) {
    Path dropped = folder.resolve("part=" + part);
    source.append("a", 1);
    ParquetSourceTable.write(dropped.resolve("2.parquet"), ParquetSourceTable.ID, 2);
    assertSyncs();
    Folders.delete(dropped);
    if (restates) {
      source.addColumn("note");
    }

    assertSyncs();
    assertThat(dropped).doesNotExist();
    source.addColumn("other");
    assertSyncs();
    assertThat(dropped).doesNotExist();
    assertThat(folder.resolve("part=a/.hoodie_partition_metadata")).exists();
  }

  @Test
  void leavesATruncatedPartitionItsFolder() {
    table = Engines.open(spec().sideFiles(true));
    source.append("a", 1);
    Path file =
        ParquetSourceTable.write(folder.resolve("part=b/2.parquet"), ParquetSourceTable.ID, 2);
    assertSyncs();
    Folders.delete(file);

    assertSyncs();
    assertThat(file.getParent()).isEmptyDirectory();
  }

  @Test
  void guardsAFolderAgainThatAnOverwriteHasReplaced() {
    source.append("a", 1);
    assertSyncs();
    Folders.delete(folder.resolve("part=a"));
    source.append("a", 2);
    assertSyncs();
    assertThat(folder.resolve("part=a/.hoodie_partition_metadata")).exists();
  }
}
