package org.apache.xtable.engine.contract;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.testing.DeltaSourceTable;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An Iceberg mirror of format version 2, with position deletes, whose source gains a variant. */
class IcebergFormatVersionTest {
  @TempDir Path folder;
  private DeltaSourceTable source;
  private MirroredSource table;

  @BeforeEach
  void mirrorDeletes() {
    source = new DeltaSourceTable(folder);
    table = new MirroredSource(source, ICEBERG);
    source.append("a", 1, 2, 3);
    source.append("b", 4, 5);
    source.deleteRows(1, 4);
    table.sync(SYNCED);
  }

  private Table mirror() {
    return TableReader.iceberg(folder.toString());
  }

  private SyncResult syncAskingFor(int version) {
    return Engines.sync(
        Engines.open(table.spec().icebergFormatVersion(version)), SyncRequest.INCREMENTAL);
  }

  private void assertExactIn(int version) {
    assertThat(TableUtil.formatVersion(mirror())).isEqualTo(version);
    assertThat(TableReader.rows(IcebergGenerics.read(mirror()))).isEqualTo(source.rows());
    assertThat(table.open().inspector(SyncRequest.INCREMENTAL).verify())
        .extracting(Verification::verdict)
        .containsExactly(Verification.Verdict.EQUAL);
  }

  @Test
  void theUpgradeKeepsTheHistoryAndOlderDeletes() {
    long before = mirror().currentSnapshot().snapshotId();
    List<String> rowsBefore = source.rows();

    source.setColumn("v", "variant");
    source.append("a", 6);
    source.deleteRows(2);
    table.sync(SYNCED);

    assertExactIn(3);
    assertThat(mirror().newScan().planFiles())
        .flatExtracting(task -> task.deletes().stream().map(DeleteFile::format).toList())
        .containsExactlyInAnyOrder(FileFormat.PUFFIN, FileFormat.PARQUET);
    assertThat(TableReader.rows(IcebergGenerics.read(mirror()).useSnapshot(before)))
        .isEqualTo(rowsBefore);
    table.sync(UP_TO_DATE);

    // These commits merge the manifests of both versions, and the last one expires snapshots.
    for (int id = 10; id < 20; id++) {
      source.append("b", id, id + 100);
      source.deleteRows(id);
      Engines.sync(Engines.open(table.spec().retainedVersions(9)), SyncRequest.INCREMENTAL);
    }
    assertThat(mirror().snapshot(before)).isNull();
    assertExactIn(3);
  }

  @Test
  void askingForVersion2HoldsOnlyATableWithAVariant() {
    Engines.assertStatus(syncAskingFor(2), SYNCED);
    source.setColumn("v", "variant");

    assertThat(table.assertHeld(IcebergHolds.NEEDS_VERSION_3).problem())
        .hasValueSatisfying(problem -> assertThat(problem).contains("Column v is a variant"));
    assertThat(TableUtil.formatVersion(mirror())).isEqualTo(2);

    Engines.assertStatus(syncAskingFor(3), SYNCED);
    assertExactIn(3);
    Engines.assertHeld(syncAskingFor(2), IcebergHolds.NEEDS_VERSION_3);
    assertExactIn(3);
  }

  @Test
  void version2ReturnsWhenTheLastVariantGoes() {
    source.setColumn("v", "variant");
    source.deleteRows(2);
    table.sync(SYNCED);
    source.setColumn("v", null);
    table.sync(SYNCED);

    assertExactIn(2);
  }
}
