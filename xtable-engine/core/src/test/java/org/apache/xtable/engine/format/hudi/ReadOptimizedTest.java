package org.apache.xtable.engine.format.hudi;

import static org.apache.xtable.engine.testing.Engines.assertHeld;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadOptimizedTest {
  @ParameterizedTest
  @CsvSource({"INCREMENTAL, 2", "FULL, 2", "INCREMENTAL, 1"})
  void aSyncWithoutTheSettingDoesNotTakeTheMirrorBack(
      SyncMode mode, int cursorFormat, @TempDir Path folder) throws IOException {
    try (HudiWriter writer = new HudiWriter(folder, 9, HoodieTableType.MERGE_ON_READ)) {
      writer.upsert("a", 1);
      writer.upsert("a", 1);
      String reached = writer.upsert("b", 2);
      assertStatus(
          Engines.sync(Engines.open(Engines.spec(folder, TableFormat.DELTA).readOptimized(true))),
          SyncStatus.SYNCED);
      Path commit = folder.resolve("_delta_log/%020d.json".formatted(0));
      String format = "formatVersion\\\":";
      String written = Files.readString(commit);
      String settings = "readOptimized=true;basePath=" + folder;
      if (cursorFormat == 1) {
        Files.writeString(
            commit,
            written
                .replace(format + 2, format + 1)
                .replaceFirst("(settings\\\\\":)\\{.*?}", "$1\\\\\"" + settings + "\\\\\""));
      }
      assertThat(commit).content().contains(format + cursorFormat);
      writer.upsert("c", 3);

      SyncResult held =
          Engines.sync(
              Engines.open(Engines.spec(folder, TableFormat.DELTA)),
              SyncRequest.INCREMENTAL.withMode(mode));

      assertThat(assertHeld(held, HudiHolds.LOG_FILES).sourceVersion()).contains(reached);
      assertThat(TableReader.rows(TableFormat.DELTA, folder.toString()))
          .containsExactly("1|a", "2|b");
    }
  }
}
