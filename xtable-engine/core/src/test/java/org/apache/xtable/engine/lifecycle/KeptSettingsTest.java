package org.apache.xtable.engine.lifecycle;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.iceberg.TableUtil;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.format.hudi.HudiWriter;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a table keeps from one sync to the next, whoever runs it: its settings, and a removal. */
class KeptSettingsTest {
  private static final SyncRequest AUTOMATIC = SyncRequest.INCREMENTAL.automatic();

  @TempDir Path folder;

  private static List<SyncStatus> sync(TableSpec.Builder spec) {
    return Engines.open(spec).sync(SyncRequest.INCREMENTAL).stream()
        .map(SyncResult::status)
        .toList();
  }

  @Test
  void aSyncThatOmitsASettingKeepsItUntilAnotherValueIsGiven() {
    MirroredSource table = MirroredSource.create(ICEBERG, folder);
    table.source().append("a", 1);
    assertThat(sync(table.spec().icebergFormatVersion(3))).containsExactly(SYNCED);

    table.sync(UP_TO_DATE);
    table.source().append("a", 2);
    table.sync(MirroredSource.FULL, SYNCED);
    assertThat(TableUtil.formatVersion(TableReader.iceberg(folder.toString()))).isEqualTo(3);

    assertThat(sync(table.spec().icebergFormatVersion(2))).containsExactly(SYNCED);
    table.sync(UP_TO_DATE);
    assertThat(TableUtil.formatVersion(TableReader.iceberg(folder.toString()))).isEqualTo(2);
    table.assertExact();
  }

  @Test
  void aRetentionThatIsGivenToACurrentMirrorIsStoredWithoutChangingARow() {
    MirroredSource table = MirroredSource.create(ICEBERG, folder);
    table.source().append("a", 1);
    table.sync(SYNCED);

    SyncResult stored =
        assertStatus(Engines.sync(Engines.open(table.spec().retainedVersions(500))), SYNCED);
    table.source().append("a", 2);
    table.sync(SYNCED);

    assertThat(stored.filesAdded() + stored.filesRemoved()).isZero();
    assertThat(TableReader.iceberg(folder.toString()).currentSnapshot().summary().get(Cursor.KEY))
        .contains("\"retainedVersions\":\"500\"");
    assertThat(TableReader.iceberg(folder.toString()).snapshots())
        .allMatch(snapshot -> snapshot.operation().equals("append"));
  }

  @Test
  void eachMirrorKeepsItsOwnValueAndANewOneTakesTheOthers() throws IOException {
    try (HudiWriter writer = new HudiWriter(folder, 9, HoodieTableType.MERGE_ON_READ)) {
      writer.upsert("a", 1);
      sync(Engines.spec(folder, ICEBERG));
      sync(Engines.spec(folder, DELTA).readOptimized(true));
      writer.upsert("a", 1);
      TableSpec.Builder both = Engines.spec(folder, ICEBERG, DELTA);

      assertThat(sync(both)).containsExactly(SyncStatus.HELD, SYNCED);
      assertThat(Engines.open(both).inspector(SyncRequest.INCREMENTAL).verify())
          .map(Verification::verdict)
          .containsExactly(Verification.Verdict.EQUAL, Verification.Verdict.EQUAL);

      Engines.open(Engines.spec(folder, ICEBERG)).removeMirrors();
      assertThat(sync(both)).containsExactly(SYNCED, UP_TO_DATE);
    }
  }

  @Test
  void aSyncWritesNothingIfThePropertiesAreNotThoseAssumed() {
    MirroredSource table = MirroredSource.create(DELTA, folder);
    ((IcebergSourceTable) table.source())
        .table()
        .updateProperties()
        .set("xtable.targets", "none")
        .commit();
    table.source().append("a", 1);

    assertThat(table.open().survey().properties()).containsEntry("xtable.targets", "none");
    assertThatThrownBy(() -> table.open().sync(SyncRequest.INCREMENTAL.assuming(Map.of())))
        .isInstanceOfSatisfying(
            MirroredTable.OtherProperties.class,
            found -> assertThat(found.properties()).isEqualTo(Map.of("xtable.targets", "none")));
    assertThat(folder.resolve("_delta_log")).doesNotExist();
  }

  @ParameterizedTest
  @EnumSource(names = {"DELTA", "ICEBERG", "HUDI"})
  void aSweepLeavesARemovedMirrorAndAWriteBuildsItWithAWarning(TableFormat target) {
    MirroredSource table = MirroredSource.create(target, folder);
    table.source().append("a", 1);
    MirroredTable job = table.open();
    assertStatus(Engines.sync(job, AUTOMATIC), SYNCED);
    table.open().removeMirrors();

    assertThat(job.sync(AUTOMATIC)).isEmpty();
    assertThat(job.sync(AUTOMATIC)).isEmpty();
    assertThat(table.open().holdsMirror(target)).isFalse();

    table.source().append("a", 2);
    assertThat(assertStatus(Engines.sync(job, AUTOMATIC), SYNCED).problem().orElseThrow())
        .contains("had been removed, and is built again");
    table.assertExact();
  }

  @Test
  void aSourceFormatThatNamesAMirrorIsToldTheRealOne() {
    MirroredSource table = MirroredSource.create(DELTA, folder);
    table.source().append("a", 1);
    table.sync(SYNCED);

    SyncResult held = Engines.sync(Engines.open(Engines.spec(folder, HUDI).sourceFormat(DELTA)));

    assertThat(Engines.assertHeld(held, Holds.WRONG_SOURCE_FORMAT).problem().orElseThrow())
        .contains("ICEBERG table");
  }
}
