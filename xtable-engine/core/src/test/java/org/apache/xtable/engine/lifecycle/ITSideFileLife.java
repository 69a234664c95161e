package org.apache.xtable.engine.lifecycle;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.HudiReader;
import org.apache.xtable.engine.format.hudi.HudiSourceTable;
import org.apache.xtable.engine.format.hudi.HudiWriter;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.testing.ColumnFile;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How side files are written, found again, shared and deleted. */
class ITSideFileLife {
  private static final int RETAINED = 3;

  /** A claim's ten commits, and the wait for the next upkeep. */
  private static final int COMMITS_TO_OUTLIVE_A_CLAIM = 10 + RETAINED;

  @TempDir Path folder;

  private MirroredTable open(TableFormat... targets) {
    return Engines.open(Engines.spec(folder, targets).sideFiles(true).retainedVersions(RETAINED));
  }

  private SourceTable withDeletedRow(TableFormat format) {
    SourceTable source = SourceTable.create(format, folder);
    source.append("a", 1, 2, 3);
    source.append("b", 4, 5);
    source.deleteRows(2);
    return source;
  }

  private SourceTable withLogs() {
    SourceTable source = HudiSourceTable.mergeOnRead(folder);
    source.append("a", 1, 2, 3);
    source.append("a", 2);
    return source;
  }

  private static SyncResult syncExactly(
      MirroredTable table, SourceTable source, SyncRequest request) {
    SyncResult result = Engines.assertStatus(Engines.sync(table, request), SYNCED);
    new MirroredSource(source, result.target()).assertExact();
    return result;
  }

  private static SyncResult syncExactly(MirroredTable table, SourceTable source) {
    return syncExactly(table, source, SyncRequest.INCREMENTAL);
  }

  @Test
  void onlyTheFileWithDeletedRowsIsCopiedAndOnlyOnce() throws IOException {
    SourceTable source = withDeletedRow(DELTA);
    new MirroredSource(source, HUDI).assertHeld(HudiHolds.ROW_DELETES);

    SyncResult result = syncExactly(open(HUDI), source);
    List<Path> written = Folders.sideFiles(folder);
    assertThat(written).hasSize(1);
    assertThat(result.sideFiles()).isEqualTo(1);
    assertThat(result.sideFileBytes()).isEqualTo(Files.size(written.get(0)));

    FileTime mark = FileTime.fromMillis(1000);
    Files.setLastModifiedTime(written.get(0), mark);
    source.addColumn("note");
    source.append("a", 6);
    syncExactly(open(HUDI), source);
    assertThat(syncExactly(open(HUDI), source, MirroredSource.FULL).sideFiles()).isEqualTo(1);
    assertThat(Folders.sideFiles(folder)).isEqualTo(written);
    assertThat(Files.getLastModifiedTime(written.get(0))).isEqualTo(mark);
  }

  @Test
  void aSyncThatLeavesTheSettingOutKeepsItAndFalseEndsIt() {
    SourceTable source = withDeletedRow(DELTA);
    syncExactly(open(HUDI), source);
    source.deleteRows(4);
    assertThat(syncExactly(Engines.open(Engines.spec(folder, HUDI)), source).sideFiles())
        .isEqualTo(2);

    MirroredTable off = Engines.open(Engines.spec(folder, HUDI).sideFiles(false));
    source.compact("a");
    source.compact("b");
    assertThat(syncExactly(off, source).sideFiles()).isZero();
    for (int id = 0; id < COMMITS_TO_OUTLIVE_A_CLAIM; id++) {
      source.append("c", 100 + id);
      Engines.assertStatus(Engines.sync(off), SYNCED);
    }
    assertThat(Folders.sideFiles(folder)).isEmpty();
  }

  @Test
  void aDryRunWritesNothingAndEstimates() {
    withDeletedRow(DELTA);
    Map<String, UUID> before = Folders.contents(folder);
    SyncResult result = Engines.sync(open(HUDI), SyncRequest.INCREMENTAL.withDryRun(true));
    assertThat(Engines.assertStatus(result, SYNCED).sideFiles()).isEqualTo(1);
    assertThat(result.sideFileBytes()).isPositive();
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @Test
  void aFullSyncWritesALostSideFileAgain() throws IOException {
    SourceTable source = withDeletedRow(DELTA);
    syncExactly(open(HUDI), source);
    Files.delete(Folders.sideFiles(folder).get(0));
    syncExactly(open(HUDI), source, MirroredSource.FULL);
  }

  private void failToCommit() {
    StoreCall.Hook refusing =
        call -> {
          if (call.changesStore() && call.path().toString().contains(folder + "/.hoodie/")) {
            throw new IOException("injected");
          }
        };
    TableSpec.Builder spec = Engines.spec(folder, HUDI).sideFiles(true).retainedVersions(RETAINED);
    assertThat(Engines.sync(Engines.open(spec, StoreKind.HDFS, refusing)).problem().orElseThrow())
        .contains("injected");
  }

  @Test
  void theSideFileOfASyncThatFailedIsFoundAgainOrDeleted() throws IOException {
    SourceTable source = withDeletedRow(DELTA);
    MirroredTable table = open(HUDI);
    syncExactly(table, source);
    source.deleteRows(4);
    failToCommit();
    List<Path> needed = Folders.sideFiles(folder);
    assertThat(needed).hasSize(2);
    syncExactly(table, source);
    assertThat(Folders.sideFiles(folder)).isEqualTo(needed);

    source.append("c", 6, 7);
    syncExactly(table, source);
    source.deleteRows(6);

    failToCommit();
    assertThat(Folders.sideFiles(folder)).hasSize(3);
    for (int id = 0; id < COMMITS_TO_OUTLIVE_A_CLAIM; id++) {
      source.overwrite("c", 100 + id);
      Engines.assertStatus(Engines.sync(table), SYNCED);
    }
    assertThat(Folders.sideFiles(folder)).isEqualTo(needed);
  }

  @ParameterizedTest
  @EnumSource(names = {"DELTA", "ICEBERG"})
  void removeLeavesNoSideFile(TableFormat format) {
    SourceTable source = withDeletedRow(format);
    Map<String, UUID> before = Folders.contents(folder);
    MirroredTable table = open(HUDI);
    syncExactly(table, source);
    source.deleteRows(1);
    syncExactly(table, source);
    table.removeMirrors();
    assertThat(Folders.sideFiles(folder)).isEmpty();
    assertThat(folder.resolve("_xtable")).doesNotExist();
    assertThat(Folders.contents(folder)).containsKeys(before.keySet().toArray(String[]::new));
  }

  /** Leaves the one side file to an upkeep, which the hook can stop at any call. */
  private void removeMirror(StoreCall.Hook hook) {
    Engines.open(Engines.spec(folder, HUDI).sideFiles(true), StoreKind.HDFS, hook).removeMirrors();
  }

  @Test
  void upkeepSparesAFileThatAnotherDriverTookUpAfterItHadDecided() {
    SourceTable source = withDeletedRow(DELTA);
    syncExactly(open(HUDI), source);
    AtomicBoolean isFirst = new AtomicBoolean(true);
    removeMirror(
        call -> {
          if (call.verb() == StoreCall.Verb.CREATE
              && call.path().getParent().endsWith("ledgers")
              && isFirst.getAndSet(false)) {
            syncExactly(open(HUDI), source);
          }
        });
    assertThat(Folders.sideFiles(folder)).hasSize(1);
    new MirroredSource(source, HUDI).assertExact();
  }

  @Test
  void aDriverWritesAgainTheFileThatAnUpkeepWasDeletingAsItTookItUp() {
    SourceTable source = withDeletedRow(DELTA);
    syncExactly(open(HUDI), source);
    Path sideFile = Folders.sideFiles(folder).get(0);
    CompletableFuture<Boolean> hasReadNotice = new CompletableFuture<>();
    MirroredTable other =
        Engines.open(
            Engines.spec(folder, HUDI).sideFiles(true),
            StoreKind.HDFS,
            call -> {
              if (call.path().getFileName().toString().startsWith(".deleting-")) {
                hasReadNotice.complete(true);
              }
            });
    List<CompletableFuture<SyncResult>> syncs = new CopyOnWriteArrayList<>();
    removeMirror(
        call -> {
          if (call.verb() == StoreCall.Verb.DELETE && call.path().equals(sideFile)) {
            syncs.add(CompletableFuture.supplyAsync(() -> Engines.sync(other)));
            CompletableFuture.anyOf(hasReadNotice, syncs.get(0)).join();
          }
        });
    Engines.assertStatus(syncs.get(0).join(), SYNCED);
    assertThat(sideFile).exists();
    new MirroredSource(source, HUDI).assertExact();
  }

  @Test
  void theOldestRetainedVersionStaysReadableAndOlderSideFilesGo() {
    SourceTable source = SourceTable.create(DELTA, folder);
    source.append("a", LongStream.range(0, 40).toArray());
    MirroredTable table = open(HUDI);
    List<List<String>> versions = new ArrayList<>();
    for (int id = 0; id < 2 * COMMITS_TO_OUTLIVE_A_CLAIM; id++) {
      source.deleteRows(id);
      Engines.assertStatus(Engines.sync(table), SYNCED);
      versions.add(source.rows());
      List<HoodieInstant> instants =
          HudiReader.metaClient(folder).getCommitsTimeline().getInstants();
      int back = Math.min(RETAINED, versions.size());
      assertThat(HudiReader.rowsAsOf(folder, instants.get(instants.size() - back).requestedTime()))
          .isEqualTo(versions.get(versions.size() - back));
      assertThat(Folders.sideFiles(folder)).hasSizeLessThanOrEqualTo(COMMITS_TO_OUTLIVE_A_CLAIM);
    }
  }

  @Test
  void twoMirrorsShareASideFileUntilBothAreDoneWithIt() {
    SourceTable source = withLogs();
    assertThat(open(DELTA, ICEBERG).sync(SyncRequest.INCREMENTAL))
        .extracting(SyncResult::sideFiles)
        .containsExactly(1L, 1L);
    List<Path> shared = Folders.sideFiles(folder);
    assertThat(shared).hasSize(1);
    List<String> rows = source.rows();

    // This job does not know of the Iceberg mirror, which stays behind.
    MirroredTable deltaAlone = open(DELTA);
    for (int id = 0; id < COMMITS_TO_OUTLIVE_A_CLAIM; id++) {
      source.append("a", 1, 100 + id);
      Engines.assertStatus(Engines.sync(deltaAlone), SYNCED);
    }
    assertThat(TableReader.rows(ICEBERG, folder.toString())).isEqualTo(rows);

    open(ICEBERG).removeMirrors();
    assertThat(Folders.sideFiles(folder)).doesNotContainAnyElementsOf(shared);
    new MirroredSource(source, DELTA).assertExact();
  }

  @Test
  void aNewColumnShowsTheValuesThatACopyHadLeftBehind() {
    Table source = new IcebergSourceTable(folder).table();
    Path file = ColumnFile.write(folder, "optional binary c (STRING)", List.of("kept"));
    importSoThatItIsCopied(source, file);
    assertThat(Engines.sync(open(DELTA)).sideFiles()).isEqualTo(1);

    source.updateSchema().addColumn("c", Types.StringType.get()).commit();
    Engines.assertStatus(Engines.sync(open(DELTA)), SYNCED);
    assertThat(
            TableReader.rows(
                TableReader.delta(folder.toString()),
                row -> row.isNullAt(3) ? "null" : row.getString(3)))
        .containsExactly("kept");
  }

  @Test
  void aTableThatIsMadeAnewGetsNoCopyOfAnEarlierFileOfTheSameNameAndSize() throws IOException {
    Path file = folder.resolve("000000_0.parquet");
    for (String value : List.of("one", "two")) {
      Files.move(
          ColumnFile.write(folder, "optional binary c (STRING)", List.of(value)),
          file,
          REPLACE_EXISTING);
      Table source = new IcebergSourceTable(folder).table();
      source.updateSchema().addColumn("c", Types.StringType.get()).commit();
      importSoThatItIsCopied(source, file);

      assertThat(Engines.sync(open(DELTA)).sideFiles()).isEqualTo(1);
      assertThat(TableReader.rows(TableReader.delta(folder.toString()), row -> row.getString(2)))
          .containsExactly(value);
      Folders.delete(folder.resolve("metadata"));
    }
  }

  @Test
  void deletesHaveTheSpecOfTheirFileAlsoWhereOneSpansTwoDays() throws IOException {
    long day = TimeUnit.DAYS.toMicros(1);
    try (HudiWriter source = new HudiWriter(folder, 9, HoodieTableType.MERGE_ON_READ)) {
      source.changeSchema(
          new Schema.Parser()
              .parse(
                  HudiWriter.SCHEMA
                      .toString()
                      .replace(
                          "\"long\"", "{\"type\":\"long\",\"logicalType\":\"timestamp-micros\"}")));
      MirroredTable table =
          Engines.open(Engines.spec(folder, ICEBERG).sideFiles(true).partitionSpec("id:DAY"));
      source.upsert("a", 1, 2);
      source.upsert("b", 3, day + 3);
      source.upsert("c", 4, 5);
      Engines.assertStatus(Engines.sync(table), SYNCED);
      source.upsert("a", 1);
      source.upsert("b", 3);
      source.upsert("c", 4);

      for (SyncRequest request : List.of(SyncRequest.INCREMENTAL, MirroredSource.FULL)) {
        Engines.assertStatus(Engines.sync(table, request), SYNCED);
        assertThat(TableReader.rows(ICEBERG, folder.toString())).hasSize(6).doesNotHaveDuplicates();
        try (CloseableIterable<FileScanTask> tasks =
            TableReader.iceberg(folder.toString()).newScan().planFiles()) {
          assertThat(tasks)
              .filteredOn(task -> !task.deletes().isEmpty())
              .hasSize(3)
              .allMatch(task -> task.deletes().get(0).specId() == task.file().specId())
              .anyMatch(task -> task.spec().fields().size() == 1);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DELTA", "ICEBERG"})
  void aRandomHistoryIsExactAndKeepsOnlyTheSideFilesOfRetainedVersions(TableFormat format) {
    Random random = new Random(Long.getLong("xtable.seed", 1));
    SourceTable source = SourceTable.create(format, folder);
    MirroredTable table = open(HUDI);

    long ids = 0;
    for (int step = 0; step < 25; step++) {
      for (int commits = 1 + random.nextInt(3); commits > 0; commits--) {
        String part = "p" + random.nextInt(2);
        switch (random.nextInt(8)) {
          case 0, 1, 2 -> source.deleteRows(ids - random.nextInt(6), ids - random.nextInt(12));
          case 3 -> source.compact(part);
          case 4 -> source.overwrite(part, ids + 1, ids + 2);
          case 5 -> source.addColumn("c" + step + "_" + commits);
          default -> source.append(part, ids + 1, ids + 2, ids + 3);
        }
        ids += 3;
      }
      source.append("last", ++ids);
      if (random.nextInt(5) == 0) {
        source.expireHistory();
      }
      SyncResult result = syncExactly(random.nextBoolean() ? table : open(HUDI), source);
      List<Path> named = namedByHudi();
      assertThat(result.sideFiles()).isEqualTo(named.size());
      assertThat(result.sideFileBytes())
          .isEqualTo(named.stream().mapToLong(file -> file.toFile().length()).sum());
    }
    source.compact("p0");
    source.compact("p1");
    source.compact("last");
    for (int commit = 0; commit <= COMMITS_TO_OUTLIVE_A_CLAIM; commit++) {
      source.append("last", ++ids);
      Engines.assertStatus(Engines.sync(table), SYNCED);
    }
    // Iceberg's files lie in a subfolder, so each has a copy for as long as it is live.
    assertThat(Folders.sideFiles(folder))
        .containsExactlyInAnyOrderElementsOf(format == ICEBERG ? namedByHudi() : List.of());
  }

  private List<Path> namedByHudi() {
    return HudiReader.files(folder).stream()
        .map(folder::resolve)
        .filter(Folders.sideFiles(folder)::contains)
        .toList();
  }

  /** Only a copy can show the default that the table then gains. */
  private static void importSoThatItIsCopied(Table source, Path file) {
    source
        .updateProperties()
        .set("format-version", "3")
        .set(
            "schema.name-mapping.default",
            NameMappingParser.toJson(MappingUtil.create(source.schema())))
        .commit();
    source
        .newAppend()
        .appendFile(
            DataFiles.builder(source.spec())
                .withPath(file.toString())
                .withPartitionPath("part=a")
                .withFileSizeInBytes(file.toFile().length())
                .withRecordCount(1)
                .build())
        .commit();
    source.updateSchema().addColumn("d", Types.StringType.get(), Literal.of("default")).commit();
  }
}
