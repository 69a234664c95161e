package org.apache.xtable.engine.lifecycle;

import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.iceberg.HasTableOperations;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.format.hudi.HudiWriter;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The mirrors of a Hudi table whose listing fails on any folder that is no partition. */
class ShelterTest {
  @TempDir Path folder;
  private Path shelter;

  @BeforeEach
  void write() {
    shelter = folder.resolve(".hoodie/xtable");
    try (HudiWriter writer = new HudiWriter(folder, 9, HoodieTableType.COPY_ON_WRITE)) {
      writer.upsert("a", 1);
    }
  }

  @Test
  void earlierMirrorsMoveWithTheirSettings() {
    Engines.open(spec().icebergFormatVersion(3)).sync(SyncRequest.INCREMENTAL);
    HudiWriter.escapePartitions(folder);
    MirroredTable table = Engines.open(spec());
    table.inspector(SyncRequest.INCREMENTAL).plan();
    assertThat(names())
        .containsExactlyInAnyOrder(".hoodie", "a", "_delta_log", "_iceberg", "metadata");

    for (SyncResult result : table.sync(SyncRequest.INCREMENTAL)) {
      assertThat(Engines.assertStatus(result, SyncStatus.SYNCED).location())
          .endsWith(shelter.toString());
      assertThat(result.problem().orElseThrow()).contains("now lies in " + result.location());
      assertThat(TableReader.rows(result.target(), shelter.toString())).containsExactly("1|a");
    }

    assertThat(names()).containsExactlyInAnyOrder(".hoodie", "a");
    assertThat(icebergFormatVersion()).isEqualTo(3);
    assertThat(Engines.open(spec()).sync(SyncRequest.INCREMENTAL))
        .allMatch(result -> result.status() == SyncStatus.UP_TO_DATE && result.problem().isEmpty());
  }

  @Test
  void aHeldMirrorMovesAtItsLastExactVersion(@TempDir Path logged) {
    try (HudiWriter writer = new HudiWriter(logged, 9, HoodieTableType.MERGE_ON_READ)) {
      writer.upsert("a", 1);
      Engines.sync(Engines.open(Engines.spec(logged, DELTA)));
      writer.upsert("a", 1);
    }
    HudiWriter.escapePartitions(logged);

    SyncResult held = Engines.sync(Engines.open(Engines.spec(logged, DELTA)));

    assertThat(Engines.assertHeld(held, HudiHolds.LOG_FILES).problem().orElseThrow())
        .contains("now lies in " + held.location());
    assertThat(TableReader.rows(DELTA, held.location())).containsExactly("1|a");
    assertThat(logged.toFile().list()).containsExactlyInAnyOrder(".hoodie", "a");
  }

  @Test
  void aMirrorThatCannotBeWrittenAgainIsRemovedAndItsSettingsAreKept() throws IOException {
    Engines.sync(Engines.open(Engines.spec(folder, ICEBERG).icebergFormatVersion(3)));
    HudiWriter.escapePartitions(folder);
    Path properties = folder.resolve(".hoodie/hoodie.properties");
    String readable = Files.readString(properties);
    Files.writeString(properties, readable + "hoodie.table.format=other\n");
    MirroredTable table = Engines.open(Engines.spec(folder, ICEBERG));

    SyncResult held = Engines.assertHeld(Engines.sync(table), HudiHolds.PLUGGABLE_FORMAT);

    assertThat(held.problem().orElseThrow())
        .contains("will lie in " + held.location(), "has been removed", "icebergFormatVersion=3");
    assertThat(names()).containsExactlyInAnyOrder(".hoodie", "a");

    Files.writeString(properties, readable);
    Engines.assertStatus(Engines.sync(table), SyncStatus.SYNCED);
    assertThat(icebergFormatVersion()).isEqualTo(3);
  }

  /** At table version 6 the timeline lies in the same folder as the shelter. */
  @Test
  void hudisOwnUpkeepLeavesThemAlone(@TempDir Path old) {
    try (HudiWriter writer =
        new HudiWriter(
            old,
            6,
            HoodieTableType.COPY_ON_WRITE,
            "hoodie.cleaner.commits.retained=1",
            "hoodie.keep.min.commits=2",
            "hoodie.keep.max.commits=3")) {
      writer.upsert("a", 1);
      HudiWriter.escapePartitions(old);
      MirroredTable table = Engines.open(Engines.spec(old, DELTA, ICEBERG));
      table.sync(SyncRequest.INCREMENTAL);
      Path mirrors = old.resolve(".hoodie/xtable");
      Map<String, UUID> before = Folders.contents(mirrors);

      writer.upsert("a", 1);
      writer.upsert("a", 1);
      String saved = writer.upsert("a", 1, 2);
      assertThat(writer.client().clean().getTotalFilesDeleted()).isPositive();
      writer.client().archive();
      assertThat(old.resolve(".hoodie/archived")).isNotEmptyDirectory();
      writer.client().savepoint(saved, "user", "comment");
      writer.upsert("a", 3);
      writer.client().restoreToSavepoint(saved);

      assertThat(Folders.contents(mirrors)).isEqualTo(before);
      for (SyncResult result : table.sync(SyncRequest.INCREMENTAL)) {
        assertThat(TableReader.rows(result.target(), mirrors.toString()))
            .containsExactly("1|a", "2|a");
      }
    }
  }

  @Test
  void everyCommandFindsThem() {
    HudiWriter.escapePartitions(folder);
    Engines.open(spec()).sync(SyncRequest.INCREMENTAL);

    MirroredTable table = Engines.open(spec());
    assertThat(table.survey().mirrors()).containsExactlyInAnyOrder(DELTA, ICEBERG);
    assertThat(table.inspector(SyncRequest.INCREMENTAL).verify())
        .extracting(Verification::verdict)
        .containsExactly(Verification.Verdict.EQUAL, Verification.Verdict.EQUAL);
    assertRemoves(table);
  }

  @Test
  void aRemovalTakesThoseThatHaveNotMoved() {
    Engines.open(spec()).sync(SyncRequest.INCREMENTAL);
    HudiWriter.escapePartitions(folder);
    assertRemoves(Engines.open(spec()));
  }

  @Test
  void aDataPathAmongThePartitionsIsHeld(@TempDir Path outside) {
    HudiWriter.escapePartitions(folder);
    Engines.assertHeld(syncTo(folder.resolve("_mirror")), HudiHolds.SOURCE_LISTING);
    assertThat(names()).containsExactlyInAnyOrder(".hoodie", "a");

    assertThat(Engines.assertStatus(syncTo(outside), SyncStatus.SYNCED).location())
        .isEqualTo(outside.toString());
  }

  private SyncResult syncTo(Path dataPath) {
    return Engines.sync(Engines.open(Engines.spec(folder, DELTA).dataPath(dataPath.toString())));
  }

  private void assertRemoves(MirroredTable table) {
    assertThat(table.removeMirrors())
        .extracting(RemovalResult::status)
        .containsExactly(RemovalResult.Status.REMOVED, RemovalResult.Status.REMOVED);
    assertThat(shelter).doesNotExist();
    assertThat(names()).containsExactlyInAnyOrder(".hoodie", "a");
  }

  private TableSpec.Builder spec() {
    return Engines.spec(folder, DELTA, ICEBERG);
  }

  private int icebergFormatVersion() {
    HasTableOperations iceberg = (HasTableOperations) TableReader.iceberg(shelter.toString());
    return iceberg.operations().current().formatVersion();
  }

  private List<String> names() {
    return List.of(folder.toFile().list());
  }
}
