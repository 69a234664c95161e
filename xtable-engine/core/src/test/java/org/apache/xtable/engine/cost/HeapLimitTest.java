package org.apache.xtable.engine.cost;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.memory.MemoryAccount.BYTES_PER_FILE;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification.Verdict;
import org.apache.xtable.engine.format.hudi.HudiReader;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.DeltaSourceTable;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table with few live files can still fill the heap, by its history or its statistics. */
class HeapLimitTest {
  @TempDir Path folder;

  @Test
  void aHudiMirrorGivesUpOldVersionsBeforeANewDriverCannotLoadIt() {
    DeltaSourceTable source = new DeltaSourceTable(folder);
    for (long id = 0; id < 20; id++) {
      source.overwrite("a", id);
      source.checkpoint();
      assertStatus(Engines.sync(open(TableFormat.HUDI), withRoomFor(12)), SYNCED);
    }

    assertThat(TableReader.rows(TableFormat.HUDI, folder.toString())).isEqualTo(source.rows());
    List<String> instants =
        HudiReader.metaClient(folder).getCommitsTimeline().getInstants().stream()
            .map(HoodieInstant::requestedTime)
            .toList();
    assertThat(instants).hasSizeBetween(4, 8);
    assertThat(instants)
        .allSatisfy(instant -> assertThat(HudiReader.rowsAsOf(folder, instant)).hasSize(1));
  }

  @Test
  void aHudiTimelineThatWouldNotFitIsReadCommitByCommit() {
    SourceTable source = SourceTable.create(TableFormat.HUDI, folder);
    source.append("a", LongStream.range(0, 10).toArray());
    LongStream.range(0, 5).forEach(source::deleteRows);
    List<Path> opened = new CopyOnWriteArrayList<>();
    MirroredTable mirror =
        Engines.open(
            Engines.spec(folder, TableFormat.DELTA),
            StoreKind.HDFS,
            call -> {
              if (call.verb() == StoreCall.Verb.OPEN && call.path().toString().endsWith("commit")) {
                opened.add(call.path());
              }
            });
    assertStatus(Engines.sync(mirror, withRoomFor(12)), SYNCED);
    assertThat(TableReader.rows(TableFormat.DELTA, folder.toString())).isEqualTo(source.rows());
    source.overwrite("a", 20);
    opened.clear();

    assertStatus(Engines.sync(mirror, withRoomFor(12)), SYNCED);

    assertThat(TableReader.rows(TableFormat.DELTA, folder.toString())).isEqualTo(source.rows());
    assertThat(opened).as("the earlier commits were not kept").hasSizeGreaterThan(2);
  }

  @Test
  void aDeltaLogsDeadFilesNeedNoRoom() {
    DeltaSourceTable source = new DeltaSourceTable(folder);
    LongStream.range(0, 20).forEach(id -> source.overwrite("a", id));

    assertStatus(Engines.sync(open(TableFormat.ICEBERG), withRoomFor(2)), SYNCED);
    assertThat(TableReader.rows(TableFormat.ICEBERG, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void aLargeCommitBringsALargeDeltaMirrorsCheckpointForward() throws IOException {
    SyntheticTable table = create(TableFormat.ICEBERG, 10_100);
    MirroredTable mirror = open(TableFormat.DELTA);
    for (int version = 0; version <= 38; version++) {
      table.append();
      assertStatus(Engines.sync(mirror), SYNCED);
    }

    // After another writer's commit, a full sync lists every file.
    Files.writeString(folder.resolve("_delta_log/%020d.json".formatted(39)), "{\"commitInfo\":{}}");
    assertStatus(Engines.sync(mirror, SyncRequest.INCREMENTAL.withMode(SyncMode.FULL)), SYNCED);

    assertThat(Folders.contents(folder.resolve("_delta_log")).keySet())
        .filteredOn(name -> name.endsWith(".checkpoint.parquet"))
        .extracting(name -> Long.parseLong(name.substring(0, name.indexOf('.'))))
        .containsExactlyInAnyOrder(10L, 40L);
  }

  @Test
  void aHudiMirrorsBoundsNeedNoRoom() throws IOException {
    create(TableFormat.ICEBERG, 100);
    TableSpec.Builder spec = Engines.spec(folder, TableFormat.HUDI).hudiDataSkipping(true);

    assertStatus(Engines.sync(Engines.open(spec), withRoomFor(12)), SYNCED);
    assertThat(Engines.open(spec).inspector(withRoomFor(1000)).verify().get(0).verdict())
        .isEqualTo(Verdict.EQUAL);
  }

  @Test
  void aManifestThatDoesNotFitIsReadTwiceToRemoveAFile() throws IOException {
    SyntheticTable table = create(TableFormat.DELTA, 50);
    MirroredTable mirror = open(TableFormat.ICEBERG);
    assertStatus(Engines.sync(mirror), SYNCED);
    Map<String, Object> expected = icebergBounds();
    table.replace(7);

    assertStatus(Engines.sync(mirror, withRoomFor(10)), SYNCED);

    Map<String, Object> found = icebergBounds();
    assertThat(found.values()).containsExactlyInAnyOrderElementsOf(expected.values());
    assertThat(found.keySet()).filteredOn(expected::containsKey).hasSize(49);
  }

  private Map<String, Object> icebergBounds() throws IOException {
    Map<String, Object> bounds = new HashMap<>();
    try (var tasks =
        TableReader.iceberg(folder.toString()).newScan().includeColumnStats().planFiles()) {
      tasks.forEach(
          task -> bounds.put(task.file().location(), Map.copyOf(task.file().lowerBounds())));
    }
    return bounds;
  }

  private SyntheticTable create(TableFormat format, int files) throws IOException {
    SyntheticTable table = SyntheticTable.of(format, folder, "file:" + folder);
    table.create(files);
    return table;
  }

  private MirroredTable open(TableFormat target) {
    return Engines.open(Engines.spec(folder, target));
  }

  private static SyncRequest withRoomFor(int files) {
    return SyncRequest.INCREMENTAL.withMemoryLimit(files * BYTES_PER_FILE);
  }
}
