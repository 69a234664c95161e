package org.apache.xtable.engine.format.delta;

import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A log with no readable commit may be a source's or a mirror's, so only its owner may replace it.
 */
class UnreadableLogTest {
  private static final String ADVICE = "nothing shows whether it is a source's log or a mirror's";

  @TempDir Path folder;
  private SourceTable source;

  @BeforeEach
  void createMirror() {
    source = SourceTable.create(TableFormat.ICEBERG, folder);
    source.append("a", 1);
    assertStatus(sync(spec(), SyncMode.INCREMENTAL), SyncStatus.SYNCED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"garbage", "12", ""})
  void detectionBlamesNobodyAndItsAdviceMendsTheMirror(String content) throws IOException {
    garble(content);

    assertThat(
            assertStatus(sync(spec(), SyncMode.INCREMENTAL), SyncStatus.FAILED)
                .problem()
                .orElseThrow())
        .contains("is malformed", ADVICE, "move that folder away")
        .doesNotContain("is the source's", "bug");

    Files.move(folder.resolve("_delta_log"), folder.resolve("_damaged"));
    assertStatus(sync(spec(), SyncMode.INCREMENTAL), SyncStatus.SYNCED);
    assertThat(TableReader.rows(TableFormat.DELTA, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void aFullSyncLeavesTheLogAloneAndDoesNotAdviseAnother() throws IOException {
    garble("garbage");
    var before = Folders.contents(folder);

    SyncResult result = sync(spec().sourceFormat(TableFormat.ICEBERG), SyncMode.FULL);

    assertThat(assertStatus(result, SyncStatus.FAILED).problem().orElseThrow())
        .contains(ADVICE)
        .doesNotContain("FULL");
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  private void garble(String content) throws IOException {
    Files.writeString(folder.resolve("_delta_log/%020d.json".formatted(0)), content);
  }

  private TableSpec.Builder spec() {
    return Engines.spec(folder, TableFormat.DELTA);
  }

  private static SyncResult sync(TableSpec.Builder spec, SyncMode mode) {
    return Engines.sync(Engines.open(spec), SyncRequest.INCREMENTAL.withMode(mode));
  }
}
