package org.apache.xtable.engine.format.hudi;

import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A partition folder that no version of a Hudi mirror ever listed. */
class PassingPartitionTest {
  @TempDir Path temporary;

  @Test
  void findsNoRowsInAPartitionThatWasFilledAndEmptiedBetweenSyncs() throws IOException {
    SourceTable source = SourceTable.create(TableFormat.DELTA, temporary);
    source.append("a", 1);
    MirroredTable table = Engines.open(Engines.spec(temporary, TableFormat.HUDI));
    assertStatus(Engines.sync(table), SyncStatus.SYNCED);
    source.overwrite("a", 2);
    Files.createFile(
        Files.createDirectory(temporary.resolve("part=passing")).resolve("dead.parquet"));
    source.overwrite("a", 3);

    assertStatus(Engines.sync(table), SyncStatus.SYNCED);

    assertThat(HudiReader.namesIn(temporary, "part=passing")).isEmpty();
    assertThat(HudiReader.rows(temporary)).containsExactly("3|a");
  }
}
