package org.apache.xtable.engine.contract;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Folders;
import org.junit.jupiter.api.Test;

class ITParquetToHudi extends ParquetContract {
  ITParquetToHudi() {
    super(Direction.PARQUET_TO_HUDI);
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
