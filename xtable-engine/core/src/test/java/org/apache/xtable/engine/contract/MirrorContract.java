package org.apache.xtable.engine.contract;

import static org.apache.xtable.engine.api.SyncStatus.HELD;
import static org.apache.xtable.engine.api.SyncStatus.NO_SOURCE;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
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
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds for every source and target. Each is read by its format's own library. */
public abstract class MirrorContract {
  protected static final SyncRequest FULL = SyncRequest.INCREMENTAL.withMode(SyncMode.FULL);

  protected Path folder;
  protected SourceTable source;
  protected MirroredTable table;

  protected abstract TableFormat sourceFormat();

  protected abstract TableFormat targetFormat();

  /** What each of the mirror's commits means to an incremental reader, oldest first. */
  protected abstract List<ChangeKind> commitKinds();

  /** The rows of the mirror some commits ago. */
  protected abstract List<String> rowsBefore(int commits);

  /** A file that the mirror's current version cannot be read without. */
  protected abstract Path vitalFile() throws IOException;

  /** Commits to the mirror as another writer would. */
  protected abstract void commitAsStranger() throws IOException;

  @BeforeEach
  void createSource(@TempDir Path temporary) {
    folder = temporary.resolve("my orders");
    source = SourceTable.create(sourceFormat(), folder);
    table = Engines.open(spec());
  }

  protected TableSpec.Builder spec() {
    return Engines.spec(folder, TableFormat.DELTA, TableFormat.ICEBERG);
  }

  protected SyncResult sync(SyncStatus expected) {
    return assertStatus(Engines.sync(table), expected);
  }

  protected List<String> mirrorRows() {
    return TableReader.rows(targetFormat(), folder.toString());
  }

  protected SyncResult assertSyncs() {
    SyncResult result = sync(SYNCED);
    assertThat(mirrorRows()).isEqualTo(source.rows());
    assertThat(result.sourceVersion()).contains(source.version());
    assertThat(table.inspector(SyncRequest.INCREMENTAL).verify().get(0).problems()).isEmpty();
    return result;
  }

  @Test
  void mirrorsAnEmptyTable() {
    assertSyncs();
    assertThat(TableReader.columns(targetFormat(), folder.toString()))
        .containsExactly("id", "part");
  }

  @Test
  void followsEachKindOfCommit() {
    source.append("a", 1, 2, 3);
    source.append(null, 4);
    assertThat(assertSyncs().filesAdded()).isEqualTo(2);
    assertThat(mirrorRows()).containsExactly("1|a", "2|a", "3|a", "4|null");
    source.deleteRows(2);
    assertSyncs();
    source.deleteRows(3, 4);
    assertSyncs();
    assertThat(mirrorRows()).containsExactly("1|a");
    source.compact("a");
    assertSyncs();
    source.overwrite("a", 9);
    SyncResult overwrite = assertSyncs();
    assertThat(List.of(overwrite.filesAdded(), overwrite.filesRemoved())).containsExactly(1L, 1L);
    source.addColumn("note");
    assertSyncs();
    assertThat(TableReader.columns(targetFormat(), folder.toString()))
        .containsExactly("id", "part", "note");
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
  void foldsABacklogByKind() {
    source.append("a", 1);
    assertSyncs();
    source.append("a", 2);
    source.append("b", 3);
    source.compact("a");
    source.overwrite("b", 4);
    source.overwrite("b", 5, 6);
    source.deleteRows(5);
    table = Engines.open(spec());
    assertSyncs();
    assertThat(commitKinds())
        .containsExactly(
            ChangeKind.APPEND, ChangeKind.APPEND, ChangeKind.REWRITE, ChangeKind.OVERWRITE);
  }

  @Test
  void comparesFileListsWhenTheHistoryIsGone() {
    source.append("a", 1, 2);
    source.append("b", 3);
    source.append("c", 4, 5);
    source.deleteRows(4);
    assertSyncs();
    source.overwrite("b", 6);
    source.deleteRows(1);
    source.append("d", 7);
    source.expireHistory();
    table = Engines.open(spec());
    SyncResult result = assertSyncs();
    assertThat(List.of(result.filesAdded(), result.filesRemoved())).containsExactly(3L, 2L);
  }

  @Test
  void holdsAtTheNewestVersionThatFitsAndResumes() {
    source.append("a", 1);
    assertSyncs();
    source.append("a", 2);
    String lastGood = source.version();
    source.setUnsupportedColumn(true);
    source.append("a", 3);
    SyncResult held = sync(HELD);
    assertThat(held.sourceVersion()).contains(lastGood);
    assertThat(held.problem().orElseThrow())
        .contains(
            "Table orders",
            "Column unsupported",
            "off the table's targets",
            "until the source cleans");
    assertThat(mirrorRows()).containsExactly("1|a", "2|a");
    table = Engines.open(spec());
    assertThat(sync(HELD).sourceVersion()).contains(lastGood);
    assertThat(commitKinds()).hasSize(2);
    source.setUnsupportedColumn(false);
    assertSyncs();
  }

  @Test
  void aFirstSyncHoldsAtTheNewestVersionThatFits() {
    source.append("a", 1);
    source.setUnsupportedColumn(true);
    source.append("a", 2);
    sync(HELD);
    assertThat(mirrorRows()).containsExactly("1|a");
  }

  @Test
  void followsATableThatWasCreatedAgain() {
    source.append("a", 1);
    assertSyncs();
    Folders.delete(folder.resolve(sourceFormat() == TableFormat.DELTA ? "_delta_log" : "metadata"));
    assertThat(table.sync(SyncRequest.INCREMENTAL))
        .extracting(SyncResult::status)
        .containsOnly(NO_SOURCE);
    source = SourceTable.create(sourceFormat(), folder);
    source.append("b", 2);
    assertSyncs();
    Folders.delete(folder);
    source = SourceTable.create(sourceFormat(), folder);
    source.append("c", 3);
    assertSyncs();
  }

  @Test
  void aDryRunReportsAndWritesNothing() {
    source.append("a", 1, 2);
    source.deleteRows(1);
    Map<String, UUID> before = Folders.contents(folder);
    SyncRequest dryRun = SyncRequest.INCREMENTAL.withDryRun(true);
    assertThat(assertStatus(Engines.sync(table, dryRun), SYNCED).filesAdded()).isEqualTo(1);
    assertThat(Folders.contents(folder)).isEqualTo(before);
    assertSyncs();
    source.setUnsupportedColumn(true);
    assertStatus(Engines.sync(table, dryRun), HELD);
  }

  @Test
  void aFullSyncRepairsADamagedMirror() throws IOException {
    source.append("a", 1, 2);
    source.deleteRows(1);
    assertSyncs();
    Files.writeString(vitalFile(), "{ damaged");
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
    commitAsStranger();
    source.append("a", 2);
    assertThat(sync(HELD).problem().orElseThrow()).contains("Something else committed", "FULL");
    assertStatus(Engines.sync(table, FULL), SYNCED);
    assertThat(mirrorRows()).containsExactly("1|a", "2|a");
    source.append("a", 3);
    assertSyncs();
  }

  @Test
  void leavesSomeoneElsesTableAlone() {
    source.append("a", 1);
    SourceTable.create(targetFormat(), folder).append("b", 2);
    Map<String, UUID> before = Folders.contents(folder);
    assertThat(table.sync(FULL))
        .allSatisfy(
            result -> assertThat(result.problem().orElseThrow()).contains("Set the source format"));
    table = Engines.open(spec().sourceFormat(sourceFormat()));
    assertThat(assertStatus(Engines.sync(table, FULL), HELD).problem().orElseThrow())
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
    table = Engines.open(spec().sourceFormat(targetFormat()));
    assertThat(sync(HELD).problem().orElseThrow()).contains("is itself a mirror");
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @Test
  void removalLeavesOnlyTheSource() {
    source.append("a", 1, 2);
    source.deleteRows(1);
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
    assertThat(TableReader.rows(targetFormat(), dataPath)).containsExactly("1|a");
  }

  @Test
  void keepsRetainedVersionsReadableAndItsMetadataBounded() {
    int retained = 5;
    table = Engines.open(spec().retainedVersions(retained));
    source.append("a", LongStream.range(0, 60).toArray());
    List<List<String>> history = new ArrayList<>();
    List<Long> mirrorFiles = new ArrayList<>();
    for (int commit = 0; commit < 51; commit++) {
      source.deleteRows(commit);
      Set<String> before = Folders.contents(folder).keySet();
      sync(SYNCED);
      Set<String> after = Folders.contents(folder).keySet();
      mirrorFiles.add(
          (commit == 0 ? 0 : mirrorFiles.get(commit - 1)) + after.size() - before.size());
      history.add(commit > 50 - retained ? source.rows() : List.of());
    }
    assertThat(mirrorFiles.get(50)).isEqualTo(mirrorFiles.get(30));
    for (int back = 0; back < retained; back++) {
      assertThat(rowsBefore(back)).isEqualTo(history.get(50 - back));
    }
  }

  @Test
  void followsRandomHistories() {
    Random random = new Random(20270101);
    List<String> parts = List.of("a", "New York", "50%", "k=v");

    for (int step = 0; step < 60; step++) {
      String part = parts.get(random.nextInt(parts.size()));
      long[] newIds = LongStream.range(3L * step, 3L * step + 3).toArray();
      switch (random.nextInt(8)) {
        case 0 -> source.overwrite(part, newIds);
        case 1 -> source.compact(part);
        case 2, 3 -> source.deleteRows(random.longs(3, 0, newIds[2]).toArray());
        case 4 -> source.addColumn("column" + step);
        default -> source.append(part, newIds);
      }
      if (random.nextInt(3) == 0) {
        table = random.nextBoolean() ? table : Engines.open(spec());
        assertThat(Engines.sync(table).problem()).isEmpty();
        assertThat(mirrorRows()).as("step %d", step).isEqualTo(source.rows());
      }
    }
  }
}
