package org.apache.xtable.engine.contract;

import static org.apache.xtable.engine.api.SyncStatus.NO_SOURCE;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.model.ChangeKind.APPEND;
import static org.apache.xtable.engine.model.ChangeKind.OVERWRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Directions;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.ParquetSourceTable;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The contract for a source that has no log, no earlier versions and no deletes by position. */
abstract class ParquetContract extends MirrorContract {
  private final Direction direction;
  private final TableFormat target;

  ParquetContract(Direction direction) {
    super(direction);
    this.direction = direction;
    this.target = direction.target();
  }

  @BeforeEach
  void takeTurns() {
    assumeTrue(Directions.sampled().contains(direction), "the seed picks another target");
  }

  @Override
  @Test
  void followsRowDeletesButAHudiMirrorWaitsForTheirCompaction() {
    source.append("a", 1, 2, 3);
    assertSyncs();
    source.deleteRows(2);
    assertSyncs();
    assertThat(mirrorRows()).containsExactly("1|a", "3|a");
  }

  @Override
  @Test
  void foldsABacklogByKind() throws IOException {
    source.append("a", 1);
    assertSyncs();
    source.append("a", 2);
    source.append("b", 3);
    table = Engines.open(spec());
    assertSyncs();
    source.append("c", 4);
    source.overwrite("b", 5);
    table = Engines.open(spec());
    assertSyncs();
    assertThat(probe.commitKinds()).containsExactly(APPEND, APPEND, OVERWRITE);
  }

  @Override
  @Test
  void holdsAtTheNewestVersionThatFitsAndResumes() {
    source.append("a", 1);
    String lastGood = assertSyncs().sourceVersion().orElseThrow();
    source.setUnsupportedColumn(true);
    source.append("a", 3);
    assertThat(assertHeld(Holds.UNSUPPORTED_TYPE).sourceVersion()).contains(lastGood);
    assertThat(mirrorRows()).containsExactly("1|a");
    source.setUnsupportedColumn(false);
    assertSyncs();
  }

  @Override
  @Test
  void aFirstSyncHoldsAtTheNewestVersionThatFits() {
    source.setUnsupportedColumn(true);
    source.append("a", 2);
    Map<String, UUID> before = Folders.contents(folder);
    assertThat(assertHeld(Holds.UNSUPPORTED_TYPE).sourceVersion()).isEmpty();
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @Override
  @Test
  void followsATableThatWasCreatedAgain() {
    source.append("a", 1);
    assertSyncs();
    Folders.delete(folder);
    assertThat(table.sync(SyncRequest.INCREMENTAL))
        .extracting(SyncResult::status)
        .containsOnly(NO_SOURCE);
    assertThat(folder).doesNotExist();
    for (String part : List.of("b", "c")) {
      source = SourceTable.create(TableFormat.PARQUET, folder);
      source.append(part, 2);
      assertThat(assertSyncs().problem()).isEmpty();
      Folders.delete(folder);
    }
  }

  /** The other table is the folder's source, and the files may be its own. */
  @Override
  @Test
  void leavesSomeoneElsesTableAlone() {
    source.append("a", 1);
    SourceTable.create(target, folder).append("b", 2);
    Map<String, UUID> before = Folders.contents(folder);
    table = Engines.open(spec().sourceFormat(TableFormat.PARQUET));
    Engines.assertHeld(Engines.sync(table, FULL), Holds.WRONG_SOURCE_FORMAT);
    assertThat(table.removeMirrors())
        .extracting(RemovalResult::status)
        .containsExactly(RemovalResult.Status.FAILED);
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @Override
  @Test
  void writesTheMirrorToTheDataPath() {
    source.append("a", 1);
    Map<String, UUID> before = Folders.contents(folder);
    table = Engines.open(spec().dataPath(folder.resolveSibling("mirrors").toString()));
    String location = sync(SYNCED).location();
    assertThat(location).endsWith(target == TableFormat.ICEBERG ? "/mirrors/_iceberg" : "/mirrors");
    // The tests' Hudi reader cannot tell the partition of a linked file, which verify does.
    assertThat(TableReader.rows(target, location)).singleElement().asString().startsWith("1|");
    assertThat(table.inspector(SyncRequest.INCREMENTAL).verify().get(0).problems()).isEmpty();
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  /** An overwrite deletes the files of earlier versions, so only appends leave those readable. */
  @Override
  @Test
  void keepsRetainedVersionsReadableAndItsMetadataBounded() {
    table = Engines.open(spec().retainedVersions(3));
    List<Integer> fileCounts = new ArrayList<>();
    int commitsPerUpkeep = target == TableFormat.HUDI ? 11 : 10;
    for (int commit = 0; commit <= 3 * commitsPerUpkeep; commit++) {
      source.overwrite("a", commit);
      sync(SYNCED);
      fileCounts.add(Folders.contents(folder).size());
    }
    assertThat(fileCounts.get(3 * commitsPerUpkeep))
        .as("of %s", fileCounts)
        .isEqualTo(fileCounts.get(2 * commitsPerUpkeep));
    List<String> before = source.rows();
    source.append("b", 100);
    assertSyncs();
    assertThat(probe.rowsBefore(1)).isEqualTo(before);
  }

  @Test
  void leavesNothingThatAReaderOfTheSourceWouldList() {
    source.append("a", 1);
    source.append(null, 2);
    Set<String> before = Folders.contents(folder).keySet();
    assertSyncs();
    assertThat(Folders.contents(folder).keySet())
        .filteredOn(file -> !before.contains(file))
        .isNotEmpty()
        .allMatch(file -> file.matches("(part=[^/]*/)?(\\.|_[^=/]*/).*"));
  }

  @Test
  void noticesAFileThatWasReplacedAtTheSameSize() throws IOException {
    Path file =
        ParquetSourceTable.write(
            folder.resolve("part=a/000000_0.parquet"), ParquetSourceTable.ID, 1);
    long size = Files.size(file);
    FileTime written = Files.getLastModifiedTime(file);
    assertSyncs();
    long id = 1;
    for (int round = 1; round <= 3; round++) {
      // A page's checksum varies in length.
      do {
        ParquetSourceTable.write(file, ParquetSourceTable.ID, ++id);
      } while (Files.size(file) != size);
      // An older file is moved in, for a driver that remembers, a new one, and one with no listing.
      Files.setLastModifiedTime(file, FileTime.from(written.toInstant().minusSeconds(round)));
      table = round == 1 ? table : Engines.open(spec());
      if (round == 3) {
        source.expireHistory();
      }
      assertSyncs();
    }
  }
}
