package org.apache.xtable.engine.contract;

import static org.apache.xtable.engine.api.SyncStatus.NO_SOURCE;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.model.ChangeKind.APPEND;
import static org.apache.xtable.engine.model.ChangeKind.OVERWRITE;
import static org.apache.xtable.engine.model.ChangeKind.REWRITE;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.hold.HoldReason;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What holds in every direction. Source and mirror are each read by their format's own library. The
 * directions with Hudi run as integration tests, because Hudi's writer and reader are slow.
 */
abstract class MirrorContract {
  protected static final SyncRequest FULL = SyncRequest.INCREMENTAL.withMode(SyncMode.FULL);

  private final TableFormat sourceFormat;
  private final TableFormat targetFormat;

  protected Path folder;
  protected SourceTable source;
  protected MirroredTable table;
  protected MirrorProbe probe;

  MirrorContract(Direction direction) {
    this.sourceFormat = direction.source();
    this.targetFormat = direction.target();
  }

  @BeforeEach
  void createSource(@TempDir Path temporary) {
    folder = temporary.resolve("my orders");
    source = SourceTable.create(sourceFormat, folder);
    table = Engines.open(spec());
    probe = MirrorProbe.of(targetFormat, folder);
  }

  /** The source's own format is among the targets, as when a job gives all tables one list. */
  protected TableSpec.Builder spec() {
    return Engines.spec(folder, sourceFormat, targetFormat);
  }

  protected SyncResult sync(SyncStatus expected) {
    return assertStatus(Engines.sync(table), expected);
  }

  protected SyncResult assertHeld(HoldReason reason) {
    return Engines.assertHeld(Engines.sync(table), reason);
  }

  protected List<String> mirrorRows() {
    return TableReader.rows(targetFormat, folder.toString());
  }

  protected SyncResult assertSyncs() {
    SyncResult result = sync(SYNCED);
    assertThat(mirrorRows()).isEqualTo(source.rows());
    assertThat(result.sourceVersion()).contains(source.version());
    assertThat(table.inspector(SyncRequest.INCREMENTAL).verify().get(0).problems()).isEmpty();
    return result;
  }

  /** Deletes a row in a way that the mirror can follow: for Hudi, its file is rewritten too. */
  private void deleteRow(String part, long id) {
    source.deleteRows(id);
    if (targetFormat == HUDI) {
      source.compact(part);
    }
  }

  /**
   * Hudi's meta columns come first. With Hudi and plain Parquet, the partition column comes last.
   */
  private void assertColumns(String... added) {
    List<List<String>> groups =
        sourceFormat == HUDI
            ? List.of(
                HoodieRecord.HOODIE_META_COLUMNS, List.of("id"), List.of(added), List.of("part"))
            : sourceFormat == TableFormat.PARQUET
                ? List.of(List.of("id"), List.of(added), List.of("part"))
                : List.of(List.of("id", "part"), List.of(added));
    assertThat(TableReader.columns(targetFormat, folder.toString()))
        .isEqualTo(groups.stream().flatMap(List::stream).toList());
  }

  @Test
  void mirrorsAnEmptyTable() {
    assertSyncs();
    assertColumns();
  }

  @Test
  void followsEachKindOfCommit() {
    source.append("a", 1, 2);
    source.append("a", 3);
    source.append(null, 4);
    assertThat(assertSyncs().filesAdded()).isEqualTo(3);
    assertThat(mirrorRows()).containsExactly("1|a", "2|a", "3|a", "4|null");
    source.compact("a");
    SyncResult compaction = assertSyncs();
    assertThat(List.of(compaction.filesAdded(), compaction.filesRemoved())).containsExactly(1L, 2L);
    source.overwrite("a", 9);
    SyncResult overwrite = assertSyncs();
    assertThat(List.of(overwrite.filesAdded(), overwrite.filesRemoved())).containsExactly(1L, 1L);
    source.addColumn("note");
    assertSyncs();
    assertColumns("note");
  }

  @Test
  void followsRowDeletesButAHudiMirrorWaitsForTheirCompaction() {
    source.append("a", 1, 2, 3);
    source.append(null, 4);
    String beforeDeletes = source.version();
    assertSyncs();
    source.deleteRows(2);
    if (targetFormat == HUDI) {
      assertThat(assertHeld(HudiHolds.ROW_DELETES).sourceVersion()).contains(beforeDeletes);
      assertThat(mirrorRows()).containsExactly("1|a", "2|a", "3|a", "4|null");
      source.compact("a");
      assertSyncs();
      assertThat(mirrorRows()).containsExactly("1|a", "3|a", "4|null");
    } else {
      assertSyncs();
      source.deleteRows(3, 4);
      assertSyncs();
      source.compact("a");
      assertSyncs();
      assertThat(mirrorRows()).containsExactly("1|a");
    }
  }

  @Test
  void writesNothingWhenNothingIsNew() {
    source.append("a", 1);
    assertSyncs();
    Map<String, UUID> before = Folders.contents(folder);
    sync(UP_TO_DATE);
    table = Engines.open(spec());
    sync(UP_TO_DATE);
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @Test
  void foldsABacklogByKind() throws IOException {
    source.append("a", 1);
    assertSyncs();
    source.append("a", 2);
    source.append("b", 3);
    source.compact("a");
    source.overwrite("b", 4);
    source.overwrite("b", 5, 6);
    if (targetFormat != HUDI) {
      source.deleteRows(5);
    }
    table = Engines.open(spec());
    assertSyncs();
    // A Hudi mirror has no incremental readers, so it records a rewrite as an overwrite.
    assertThat(probe.commitKinds())
        .containsExactly(APPEND, APPEND, targetFormat == HUDI ? OVERWRITE : REWRITE, OVERWRITE);
  }

  @Test
  void comparesFileListsWhenTheHistoryIsGone() {
    source.append("a", 1, 2);
    source.append("b", 3);
    source.append("c", 4, 5);
    deleteRow("c", 4);
    assertSyncs();
    source.overwrite("b", 6);
    deleteRow("a", 1);
    source.append("d", 7);
    source.expireHistory();
    table = Engines.open(spec());
    SyncResult result = assertSyncs();
    assertThat(List.of(result.filesAdded(), result.filesRemoved())).containsExactly(3L, 2L);
  }

  @Test
  void holdsAtTheNewestVersionThatFitsAndResumes() throws IOException {
    source.append("a", 1);
    assertSyncs();
    source.append("a", 2);
    String lastGood = source.version();
    source.setUnsupportedColumn(true);
    source.append("a", 3);
    SyncResult held = assertHeld(Holds.UNSUPPORTED_TYPE);
    assertThat(held.sourceVersion()).contains(lastGood);
    assertThat(held.problem().orElseThrow())
        .contains(
            "Table orders",
            "Column unsupported",
            "off the table's targets",
            "until the source cleans");
    assertThat(mirrorRows()).containsExactly("1|a", "2|a");
    table = Engines.open(spec());
    assertThat(assertHeld(Holds.UNSUPPORTED_TYPE).sourceVersion()).contains(lastGood);
    assertThat(probe.commitKinds()).hasSize(2);
    source.setUnsupportedColumn(false);
    assertSyncs();
  }

  @Test
  void aFirstSyncHoldsAtTheNewestVersionThatFits() {
    source.append("a", 1);
    source.setUnsupportedColumn(true);
    source.append("a", 2);
    assertHeld(Holds.UNSUPPORTED_TYPE);
    assertThat(mirrorRows()).containsExactly("1|a");
  }

  @Test
  void followsATableThatWasCreatedAgain() {
    source.append("a", 1);
    assertSyncs();
    Folders.delete(
        folder.resolve(
            switch (sourceFormat) {
              case PARQUET -> "";
              case DELTA -> "_delta_log";
              case ICEBERG -> "metadata";
              case HUDI -> ".hoodie";
              case PAIMON -> "schema";
            }));
    if (sourceFormat == TableFormat.PAIMON) {
      // Its commits lie apart from its schemas.
      Folders.delete(folder.resolve("snapshot"));
    }
    assertThat(table.sync(SyncRequest.INCREMENTAL))
        .extracting(SyncResult::status)
        .containsOnly(NO_SOURCE);
    source = SourceTable.create(sourceFormat, folder);
    source.append("b", 2);
    assertSyncs();
    Folders.delete(folder);
    source = SourceTable.create(sourceFormat, folder);
    source.append("c", 3);
    assertSyncs();
  }

  @Test
  void aDryRunReportsAndWritesNothing() {
    source.append("a", 1, 2);
    deleteRow("a", 1);
    Map<String, UUID> before = Folders.contents(folder);
    SyncRequest dryRun = SyncRequest.INCREMENTAL.withDryRun(true);
    assertThat(assertStatus(Engines.sync(table, dryRun), SYNCED).filesAdded()).isEqualTo(1);
    assertThat(Folders.contents(folder)).isEqualTo(before);
    assertSyncs();
    source.setUnsupportedColumn(true);
    Engines.assertHeld(Engines.sync(table, dryRun), Holds.UNSUPPORTED_TYPE);
  }

  @Test
  void aFullSyncRepairsADamagedMirror() throws IOException {
    source.append("a", 1, 2);
    assertSyncs();
    deleteRow("a", 1);
    assertSyncs();
    Files.writeString(probe.vitalFile(), "{ damaged");
    table = Engines.open(spec());
    assertStatus(Engines.sync(table, FULL), SYNCED);
    assertThat(mirrorRows()).containsExactly("2|a");
    source.overwrite("a", 3);
    assertSyncs();
  }

  @Test
  void doesNotBuildOnAForeignCommit() throws IOException {
    source.append("a", 1);
    assertSyncs();
    probe.commitAsStranger();
    source.append("a", 2);
    assertThat(assertHeld(Holds.FOREIGN_COMMIT).problem().orElseThrow())
        .contains("Something else committed", "FULL");
    assertStatus(Engines.sync(table, FULL), SYNCED);
    assertThat(mirrorRows()).containsExactly("1|a", "2|a");
    source.append("a", 3);
    assertSyncs();
  }

  @Test
  void leavesSomeoneElsesTableAlone() {
    source.append("a", 1);
    SourceTable.create(targetFormat, folder).append("b", 2);
    Map<String, UUID> before = Folders.contents(folder);
    assertThat(table.sync(FULL))
        .isNotEmpty()
        .allSatisfy(result -> Engines.assertHeld(result, Holds.SEVERAL_SOURCES));
    table = Engines.open(spec().sourceFormat(sourceFormat));
    assertThat(
            Engines.assertHeld(Engines.sync(table, FULL), Holds.FOREIGN_TABLE)
                .problem()
                .orElseThrow())
        .contains("not a mirror");
    assertThat(table.removeMirrors())
        .extracting(RemovalResult::status)
        .containsExactly(RemovalResult.Status.FAILED);
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @Test
  void refusesAMirrorAsASource() {
    source.append("a", 1);
    assertSyncs();
    Map<String, UUID> before = Folders.contents(folder);
    table = Engines.open(spec().sourceFormat(targetFormat));
    assertThat(assertHeld(Holds.WRONG_SOURCE_FORMAT).problem().orElseThrow())
        .contains("holds a " + source.format() + " table");
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @Test
  void removalLeavesOnlyTheSource() {
    source.append("a", 1, 2);
    deleteRow("a", 1);
    Map<String, UUID> before = Folders.contents(folder);
    assertSyncs();
    assertThat(table.removeMirrors())
        .extracting(RemovalResult::status)
        .containsExactly(RemovalResult.Status.REMOVED);
    assertThat(Folders.contents(folder)).isEqualTo(before);
    assertThat(table.removeMirrors())
        .extracting(RemovalResult::status)
        .containsExactly(RemovalResult.Status.NO_MIRROR);
    assertSyncs();
  }

  @Test
  void writesTheMirrorToTheDataPath() {
    source.append("a", 1);
    String dataPath = folder.resolve("data").toString();
    table = Engines.open(spec().dataPath(dataPath));
    assertThat(sync(SYNCED).location()).isEqualTo(dataPath);
    assertThat(TableReader.rows(targetFormat, dataPath)).containsExactly("1|a");
  }

  @Test
  void keepsRetainedVersionsReadableAndItsMetadataBounded() {
    int retained = 5;
    table = Engines.open(spec().retainedVersions(retained));
    source.append("a", LongStream.range(0, 60).toArray());
    List<List<String>> history = new ArrayList<>();
    List<Long> mirrorFiles = new ArrayList<>();
    for (int commit = 0; commit < 51; commit++) {
      if (targetFormat == HUDI) {
        source.overwrite("a", commit);
      } else {
        source.deleteRows(commit);
      }
      Set<String> before = Folders.contents(folder).keySet();
      sync(SYNCED);
      Set<String> after = Folders.contents(folder).keySet();
      mirrorFiles.add(
          (commit == 0 ? 0 : mirrorFiles.get(commit - 1)) + after.size() - before.size());
      history.add(commit > 50 - retained ? source.rows() : List.of());
    }
    // A Hudi mirror's upkeep is a commit that follows ten others.
    int commitsPerUpkeep = targetFormat == HUDI ? 11 : 10;
    assertThat(mirrorFiles.get(50))
        .as("of %s", mirrorFiles)
        .isEqualTo(mirrorFiles.get(50 - 2 * commitsPerUpkeep));
    for (int back = 0; back < retained; back++) {
      assertThat(probe.rowsBefore(back)).isEqualTo(history.get(50 - back));
    }
  }

  @Test
  void followsRandomHistories() {
    Random random = new Random(20270101);
    // Hudi takes a value from its folder's name, which the test tables do not escape as Spark does.
    boolean hasHudi = sourceFormat == HUDI || targetFormat == HUDI;
    List<String> parts =
        hasHudi ? List.of("a", "New York", "b") : List.of("a", "New York", "50%", "k=v");

    for (int step = 0; step < (hasHudi ? 30 : 60); step++) {
      String part = parts.get(random.nextInt(parts.size()));
      long[] newIds = LongStream.range(3L * step, 3L * step + 3).toArray();
      switch (random.nextInt(10)) {
        case 0 -> source.overwrite(part, newIds);
        case 1 -> source.compact(part);
        case 2, 3 -> {
          source.deleteRows(random.longs(3, 0, newIds[2]).toArray());
          if (targetFormat == HUDI) {
            parts.forEach(source::compact);
          }
        }
        case 4 -> source.addColumn("column" + step);
        case 5 -> source.expireHistory();
        case 6 -> source.append(null, -1 - step);
        default -> source.append(part, newIds);
      }
      if (random.nextInt(3) == 0) {
        table = random.nextBoolean() ? table : Engines.open(spec());
        assertThat(Engines.sync(table).problem()).as("step %d", step).isEmpty();
        assertThat(mirrorRows()).as("step %d", step).isEqualTo(source.rows());
      }
    }
  }
}
