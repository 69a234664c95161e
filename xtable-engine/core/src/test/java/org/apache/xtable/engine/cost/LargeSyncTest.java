package org.apache.xtable.engine.cost;

import static org.apache.xtable.engine.api.SyncStatus.FAILED;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.memory.MemoryAccount.BYTES_PER_FILE;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.api.Cluster;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.sync.WarmUp;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.task.LocalCluster;
import org.apache.xtable.engine.testing.CountingFileSystem;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a sync of many files does. */
class LargeSyncTest {
  private static final int FILES = 300;

  @TempDir Path root;

  private SyntheticTable create(TableFormat format) throws IOException {
    Path folder = root.resolve("orders");
    SyntheticTable table = SyntheticTable.of(format, folder, CountingFileSystem.pathOf(folder));
    table.create(FILES);
    CountingFileSystem.takeCalls();
    return table;
  }

  @Test
  void twoTargetsReadTheSourceAndEachFooterOnce() throws IOException {
    SyntheticTable table = create(TableFormat.HUDI);
    Engines.open(Engines.spec(table.location(), Engines.mirrorFormats()))
        .sync(SyncRequest.INCREMENTAL)
        .forEach(result -> assertStatus(result, SYNCED));
    List<String> calls = CountingFileSystem.takeCalls();
    assertThat(calls)
        .filteredOn(call -> call.matches("open .*\\.parquet"))
        .hasSize(FILES + 1)
        .doesNotHaveDuplicates();
    assertThat(calls)
        .filteredOn(call -> call.matches("list .*/part=.*"))
        .hasSize(FILES / 100)
        .doesNotHaveDuplicates();
    for (TableFormat target : List.of(TableFormat.ICEBERG, TableFormat.DELTA)) {
      assertThat(SyntheticTable.of(target, root, table.location()).list()).isEqualTo(FILES + 1);
    }
  }

  /** A backlog of appends is one change. The files of a gap in the timeline take a comparison. */
  @ParameterizedTest
  @ValueSource(ints = {20, FILES})
  void twoTargetsReadANewFilesFooterOnce(int commits) throws IOException {
    SyntheticTable table = create(TableFormat.HUDI);
    MirroredTable mirror = Engines.open(Engines.spec(table.location(), Engines.mirrorFormats()));
    mirror.sync(SyncRequest.INCREMENTAL);
    for (int commit = 0; commit < commits; commit++) {
      table.append();
    }
    CountingFileSystem.takeCalls();

    mirror
        .sync(SyncRequest.INCREMENTAL)
        .forEach(
            result -> assertThat(assertStatus(result, SYNCED).filesAdded()).isEqualTo(commits));

    assertThat(CountingFileSystem.takeCalls())
        .filteredOn(call -> call.matches("open .*\\.parquet"))
        .hasSize(commits)
        .doesNotHaveDuplicates();
  }

  @Test
  void theSecondTargetGetsTheSameStatisticsAsItWouldAlone() throws IOException {
    SyntheticTable table = create(TableFormat.ICEBERG);
    MirroredTable both = Engines.open(Engines.spec(table.location(), Engines.mirrorFormats()));
    both.sync(SyncRequest.INCREMENTAL).forEach(result -> assertStatus(result, SYNCED));
    List<String> shared = deltaAdds();
    both.removeMirrors();
    assertStatus(
        Engines.sync(Engines.open(Engines.spec(table.location(), TableFormat.DELTA))), SYNCED);
    assertThat(shared).hasSize(FILES).isEqualTo(deltaAdds());
  }

  @Test
  void aLoneMirrorOpensEachDataFileOnce() throws IOException {
    SyntheticTable table = create(TableFormat.ICEBERG);
    assertStatus(
        Engines.sync(Engines.open(Engines.spec(table.location(), TableFormat.DELTA))), SYNCED);
    assertThat(CountingFileSystem.takeCalls())
        .filteredOn(call -> call.endsWith(".parquet"))
        .hasSize(FILES)
        .doesNotHaveDuplicates();
  }

  @Test
  void readsEachFooterOnceForAnIcebergMirror() throws IOException {
    SyntheticTable table = create(TableFormat.DELTA);
    assertStatus(
        Engines.sync(Engines.open(Engines.spec(table.location(), TableFormat.ICEBERG))), SYNCED);
    assertThat(CountingFileSystem.takeCalls())
        .filteredOn(call -> call.matches("open .*snappy\\.parquet"))
        .hasSize(FILES)
        .doesNotHaveDuplicates();
  }

  /** With a partition spec, a file's partition comes from its footer too. */
  @ParameterizedTest
  @ValueSource(strings = {"", "created:DAY"})
  void handsFootersToExecutorsPastItsOwnLimit(String partitionSpec) throws IOException {
    SyntheticTable table = create(TableFormat.HUDI);
    MirroredTable mirror =
        Engines.open(
            Engines.spec(table.location(), TableFormat.DELTA).partitionSpec(partitionSpec));
    assertStatus(Engines.sync(mirror), SYNCED);
    List<String> alone = deltaAdds();
    mirror.removeMirrors();
    CountingFileSystem.takeCalls();
    List<String> driverCalls = new ArrayList<>();
    Cluster cluster =
        split -> {
          driverCalls.addAll(CountingFileSystem.takeCalls());
          List<byte[]> results = new LocalCluster(Engines.HADOOP).run(split);
          CountingFileSystem.takeCalls();
          return results;
        };
    assertStatus(Engines.sync(mirror, SyncRequest.INCREMENTAL.withCluster(cluster, 100)), SYNCED);
    driverCalls.addAll(CountingFileSystem.takeCalls());
    assertThat(driverCalls).filteredOn(call -> call.matches("open .*\\.parquet")).hasSize(100);
    assertThat(deltaAdds()).hasSize(FILES + 1).containsExactlyInAnyOrderElementsOf(alone);
  }

  /** Spark throws its checked exceptions undeclared. */
  @ParameterizedTest
  @ValueSource(ints = {100, FILES - 10})
  void executorsThatFailLeaveNeitherMirrorWithPartOfTheFiles(int ownFooters) throws IOException {
    SyntheticTable table = create(TableFormat.HUDI);
    MirroredTable mirror = Engines.open(Engines.spec(table.location(), Engines.mirrorFormats()));

    assertThat(
            mirror.sync(
                SyncRequest.INCREMENTAL.withCluster(
                    split -> throwUndeclared(new Exception("Job cancelled")), ownFooters)))
        .hasSize(2)
        .allSatisfy(
            result ->
                assertThat(assertStatus(result, FAILED).problem().orElseThrow())
                    .contains("Job cancelled"));

    mirror
        .sync(SyncRequest.INCREMENTAL)
        .forEach(
            result -> assertThat(assertStatus(result, SYNCED).filesAdded()).isEqualTo(FILES + 1));
  }

  @SuppressWarnings("unchecked")
  private static <E extends Exception> List<byte[]> throwUndeclared(Exception problem) throws E {
    throw (E) problem;
  }

  @Test
  void twoMirrorsWhosePathsDoNotFitAreBothRestated() throws IOException {
    SyntheticTable table = create(TableFormat.HUDI);
    MirroredTable mirror = Engines.open(Engines.spec(table.location(), Engines.mirrorFormats()));
    mirror.sync(SyncRequest.INCREMENTAL);
    long roomForOne = BYTES_PER_FILE * FILES;

    assertThat(
            mirror.sync(
                SyncRequest.INCREMENTAL.withMode(SyncMode.FULL).withMemoryLimit(roomForOne)))
        .hasSize(2)
        .allSatisfy(result -> assertStatus(result, SYNCED));
    assertThat(TableReader.iceberg(table.location()).history()).hasSize(2);
  }

  @Test
  void aTableWhosePathsDoNotFitIsSyncedAndRestated() throws IOException {
    SyntheticTable table = create(TableFormat.DELTA);
    MirroredTable mirror = Engines.open(Engines.spec(table.location(), TableFormat.ICEBERG));
    SyncRequest small = SyncRequest.INCREMENTAL.withMemoryLimit(100_000);
    assertThat(assertStatus(Engines.sync(mirror, small), SYNCED).filesAdded()).isEqualTo(FILES);

    table.replace(7);
    SyncResult restated = assertStatus(Engines.sync(mirror, small.withMode(SyncMode.FULL)), SYNCED);

    assertThat(List.of(restated.filesAdded(), restated.filesRemoved())).containsOnly(1L);
    assertThat(TableReader.iceberg(table.location()).currentSnapshot().summary())
        .containsEntry("added-data-files", "1")
        .containsEntry("deleted-data-files", "1");
    assertThat(SyntheticTable.of(TableFormat.ICEBERG, root, table.location()).list())
        .isEqualTo(FILES);
  }

  @Test
  void aDeltaMirrorIsRestatedWithNoRoomForItsFiles() throws IOException {
    SyntheticTable table = create(TableFormat.ICEBERG);
    TableSpec.Builder spec = Engines.spec(table.location(), TableFormat.DELTA);
    assertStatus(Engines.sync(Engines.open(spec)), SYNCED);
    TableReader.iceberg(table.location()).updateSchema().renameColumn("city", "town").commit();

    assertStatus(
        Engines.sync(Engines.open(spec), SyncRequest.INCREMENTAL.withMemoryLimit(100_000)), SYNCED);

    assertThat(TableReader.columns(TableFormat.DELTA, table.location())).contains("town");
    assertThat(SyntheticTable.of(TableFormat.DELTA, root, table.location()).list())
        .isEqualTo(table.list());
  }

  @Test
  void aRewriteOfMoreManifestEntriesThanFitChangesNoFile() throws IOException {
    SyntheticTable table = create(TableFormat.ICEBERG);
    MirroredTable mirror = Engines.open(Engines.spec(table.location(), TableFormat.DELTA));
    assertStatus(Engines.sync(mirror), SYNCED);
    TableReader.iceberg(table.location()).rewriteManifests().clusterBy(file -> "all").commit();

    SyncResult inJob = Engines.sync(mirror, SyncRequest.INCREMENTAL.withMemoryLimit(100_000));

    assertThat(assertStatus(inJob, SYNCED).filesAdded()).isZero();
    assertThat(inJob.filesRemoved()).isZero();
  }

  @Test
  void aFolderWhoseListingDoesNotFitIsFollowedFileByFile() throws IOException {
    SyntheticTable table = create(TableFormat.PARQUET);
    MirroredTable mirror = Engines.open(Engines.spec(table.location(), TableFormat.ICEBERG));
    // One of the three partitions stays on the heap.
    SyncRequest small = SyncRequest.INCREMENTAL.withMemoryLimit(120_000);
    assertThat(assertStatus(Engines.sync(mirror, small), SYNCED).filesAdded()).isEqualTo(FILES);

    for (int file : List.of(7, 107, 207)) {
      assertStatus(Engines.sync(mirror, small), SyncStatus.UP_TO_DATE);
      table.replace(file);
      assertThat(mirror.inspector(small).plan().get(0).files()).contains((long) FILES);
      CountingFileSystem.takeCalls();

      SyncResult result = assertStatus(Engines.sync(mirror, small), SYNCED);

      assertThat(List.of(result.filesAdded(), result.filesRemoved())).containsOnly(1L);
      assertThat(CountingFileSystem.takeCalls())
          .filteredOn(call -> call.matches("open .*[.]parquet"))
          .hasSizeLessThan(4);
    }
    assertThat(mirror.inspector(small).verify())
        .allSatisfy(found -> assertThat(found.verdict()).isEqualTo(Verification.Verdict.EQUAL));
  }

  @Test
  void warmUpReachesEveryTarget() {
    assertThat(WarmUp.run(new Formats(Formats::providerOf), getClass().getClassLoader()))
        .hasSize(3)
        .allSatisfy(result -> assertThat(assertStatus(result, SYNCED).filesAdded()).isEqualTo(1));
  }

  private List<String> deltaAdds() throws IOException {
    return Files.readAllLines(root.resolve("orders/_delta_log/00000000000000000000.json")).stream()
        .filter(line -> line.startsWith("{\"add\""))
        .toList();
  }
}
