package org.apache.xtable.engine.format.hudi;

import static org.apache.xtable.engine.testing.Engines.assertHeld;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.MirroredTable;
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
import org.junit.jupiter.params.provider.ValueSource;

class ReadOptimizedTest {
  @ParameterizedTest
  @CsvSource({"INCREMENTAL, 2", "FULL, 2", "INCREMENTAL, 1"})
  void aSyncThatTurnsItOffDoesNotTakeTheMirrorBack(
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
                .replaceFirst("(settings\\\\\":)\\{.*?}}", "$1\\\\\"" + settings + "\\\\\""));
      }
      assertThat(commit).content().contains(format + cursorFormat);
      writer.upsert("c", 3);

      SyncResult held =
          Engines.sync(
              Engines.open(Engines.spec(folder, TableFormat.DELTA).readOptimized(false)),
              SyncRequest.INCREMENTAL.withMode(mode));

      assertThat(assertHeld(held, HudiHolds.LOG_FILES).sourceVersion()).contains(reached);
      assertThat(TableReader.rows(TableFormat.DELTA, folder.toString()))
          .containsExactly("1|a", "2|b");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void statusCountsTheCommitsThatAreOnlyInLogs(int version, @TempDir Path folder)
      throws IOException {
    try (HudiWriter writer =
        new HudiWriter(
            folder,
            version,
            HoodieTableType.MERGE_ON_READ,
            "hoodie.keep.min.commits=2",
            "hoodie.keep.max.commits=3",
            "hoodie.commits.archival.batch=1",
            "hoodie.table.services.incremental.enabled=false",
            "hoodie.clean.commits.retained=1",
            "hoodie.compact.inline.trigger.strategy=TIME_ELAPSED",
            "hoodie.compact.inline.max.delta.seconds=0")) {
      MirroredTable table =
          Engines.open(Engines.spec(folder, TableFormat.DELTA).readOptimized(true));
      Inspector inspector = table.inspector(SyncRequest.INCREMENTAL);
      writer.upsert("a", 1, 2);
      String oldest = writer.upsert("a", 1);
      backdate(folder, oldest, Duration.ofHours(2));
      writer.upsert("b", 3);
      assertStatus(Engines.sync(table), SyncStatus.SYNCED);
      MirrorStatus status = assertBehind(inspector, 1);
      assertThat(status.lag().orElseThrow().time())
          .isBetween(Duration.ofHours(2), Duration.ofHours(3));
      assertThat(status.reason().orElseThrow()).contains("readOptimized", "compaction");

      writer.upsert("a", 2);
      assertBehind(inspector, 2);

      for (String part : List.of("c", "d", "e")) {
        writer.upsert(part, part.charAt(0));
      }
      writer.client().archive();
      assertThat(timelineFiles(folder, oldest)).isEmpty();
      assertStatus(Engines.sync(table), SyncStatus.SYNCED);
      assertBehind(inspector, 2);

      writer.compact(writer.scheduleCompaction());
      assertBehind(inspector, 3);
      assertStatus(Engines.sync(table), SyncStatus.SYNCED);
      assertThat(inspector.status().get(0).state()).isEqualTo(MirrorStatus.State.CURRENT);
    }
  }

  @ParameterizedTest
  @CsvSource({"true, overwrite", "false, replace"})
  void aClusteringThatMergesLogsIsAChangeForStreams(
      boolean hasLog, String operation, @TempDir Path folder) {
    try (HudiWriter writer = new HudiWriter(folder, 9, HoodieTableType.MERGE_ON_READ)) {
      MirroredTable table =
          Engines.open(Engines.spec(folder, TableFormat.ICEBERG).readOptimized(true));
      writer.upsert("a", 1);
      if (hasLog) {
        writer.upsert("a", 1);
      }
      assertStatus(Engines.sync(table), SyncStatus.SYNCED);

      writer.cluster("a");
      assertStatus(Engines.sync(table), SyncStatus.SYNCED);

      assertThat(TableReader.iceberg(folder.toString()).currentSnapshot().operation())
          .isEqualTo(operation);
    }
  }

  private static MirrorStatus assertBehind(Inspector inspector, long commits) {
    MirrorStatus status = inspector.status().get(0);
    assertThat(status.state()).isEqualTo(MirrorStatus.State.BEHIND);
    assertThat(status.lag().map(MirrorStatus.Lag::commits)).contains(commits);
    return status;
  }

  private static void backdate(Path folder, String instant, Duration age) throws IOException {
    for (Path file : timelineFiles(folder, instant)) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(age)));
    }
  }

  private static List<Path> timelineFiles(Path folder, String instant) throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve(".hoodie"))) {
      return files
          .filter(file -> file.getFileName().toString().matches(instant + ".*\\.deltacommit"))
          .toList();
    }
  }
}
