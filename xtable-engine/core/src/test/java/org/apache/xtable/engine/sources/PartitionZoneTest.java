package org.apache.xtable.engine.sources;

import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.ForeignDeltaTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Partition timestamps without a zone, synced by jobs in different zones. */
class PartitionZoneTest {
  private static final String NOON = "2024-01-01 12:00:00";
  private static final String NOON_IN_TOKYO = "2024-01-01T03:00Z";
  private static final ZoneId TOKYO = ZoneId.of("Asia/Tokyo");
  private static final ZoneId PARIS = ZoneId.of("Europe/Paris");

  @TempDir private Path folder;

  private TableSpec.Builder jobIn(ZoneId zone) {
    return Engines.spec(folder, ICEBERG).writerZone(zone);
  }

  private static void sync(TableSpec.Builder job, SyncStatus expected) {
    Engines.assertStatus(Engines.sync(Engines.open(job)), expected);
  }

  private ForeignDeltaTable syncedInTokyo(String partitionType) {
    ForeignDeltaTable table = new ForeignDeltaTable(folder, "long", partitionType);
    table.addRow(1, NOON);
    sync(jobIn(TOKYO), SyncStatus.SYNCED);
    return table;
  }

  private List<String> instants() throws IOException {
    List<String> instants = new ArrayList<>();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(TableReader.iceberg(folder.toString())).build()) {
      rows.forEach(row -> instants.add(row.getField("p").toString()));
    }
    return instants;
  }

  @Test
  void aJobInAnotherZoneKeepsToTheMirrors() throws IOException {
    ForeignDeltaTable table = syncedInTokyo("timestamp");
    sync(jobIn(PARIS), SyncStatus.UP_TO_DATE);
    table.addRow(2, NOON);
    sync(jobIn(PARIS), SyncStatus.SYNCED);
    assertThat(instants()).containsExactly(NOON_IN_TOKYO, NOON_IN_TOKYO);

    Engines.assertStatus(
        Engines.sync(Engines.open(jobIn(PARIS)), SyncRequest.INCREMENTAL.withMode(SyncMode.FULL)),
        SyncStatus.SYNCED);
    assertThat(instants()).containsExactly(NOON_IN_TOKYO, NOON_IN_TOKYO);
  }

  @Test
  void anOperatorInAnotherZoneFindsNoDifference() {
    syncedInTokyo("timestamp");
    Inspector inspector = Engines.open(jobIn(PARIS)).inspector(SyncRequest.INCREMENTAL);
    assertThat(inspector.status().get(0).state()).isEqualTo(MirrorStatus.State.CURRENT);
    Verification verification = inspector.verify().get(0);
    assertThat(verification.verdict()).isEqualTo(Verification.Verdict.EQUAL);
    assertThat(verification.versions().orElseThrow().zone()).isEqualTo(TOKYO);
  }

  @Test
  void theSettingMovesEveryPartitionAndThenStays() throws IOException {
    ForeignDeltaTable table = syncedInTokyo("timestamp");
    sync(jobIn(TOKYO).partitionTimeZone(PARIS), SyncStatus.SYNCED);
    table.addRow(2, NOON);
    sync(jobIn(TOKYO), SyncStatus.SYNCED);
    assertThat(instants()).containsExactly("2024-01-01T11:00Z", "2024-01-01T11:00Z");
  }

  @Test
  void noZoneShapesAMirrorWithoutSuchPartitions() {
    syncedInTokyo("string");
    sync(jobIn(PARIS).partitionTimeZone(PARIS), SyncStatus.UP_TO_DATE);
  }

  @Test
  void aRepairInAnotherZoneKeepsToTheMirrors() throws IOException {
    syncedInTokyo("timestamp").addRow(2, NOON);
    sync(jobIn(TOKYO), SyncStatus.SYNCED);
    Files.writeString(folder.resolve("_iceberg/metadata/v2.metadata.json"), "{");

    Engines.assertStatus(
        Engines.sync(Engines.open(jobIn(PARIS)), SyncRequest.INCREMENTAL.withMode(SyncMode.FULL)),
        SyncStatus.SYNCED);

    assertThat(instants()).containsExactly(NOON_IN_TOKYO, NOON_IN_TOKYO);
  }

  @Test
  void anUpgradeInAnotherZoneWaitsForTheWritersOwn() throws IOException {
    syncedInTokyo("timestamp");
    Path metadata = folder.resolve("_iceberg/metadata/v1.metadata.json");
    Files.writeString(
        metadata,
        Files.readString(metadata)
            .replace(
                "formatVersion\\\":2,\\\"sourceFormat", "formatVersion\\\":1,\\\"sourceFormat"));

    Engines.assertHeld(Engines.sync(Engines.open(jobIn(PARIS))), Holds.PARTITION_ZONE_CHANGED);
    assertThat(instants()).containsExactly(NOON_IN_TOKYO);

    sync(jobIn(TOKYO), SyncStatus.SYNCED);
    assertThat(instants()).containsExactly(NOON_IN_TOKYO);
  }
}
