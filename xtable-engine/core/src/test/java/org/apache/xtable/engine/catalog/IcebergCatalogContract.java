package org.apache.xtable.engine.catalog;

import static org.apache.xtable.engine.api.PublicationResult.Status.PUBLISHED;
import static org.apache.xtable.engine.testing.Engines.assertHeld;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.testing.DeltaSourceTable;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An Iceberg entry names one version, so it depends on upkeep. */
abstract class IcebergCatalogContract<E extends Entries> extends CatalogContract<E> {
  IcebergCatalogContract(E entries) {
    super(entries, TableFormat.ICEBERG);
  }

  @Test
  void followsTheUpgradeThatAVariantNeeds() throws Exception {
    source.deleteRows(1);
    publish(table, PUBLISHED);
    source.append("b", 3);
    ((DeltaSourceTable) source).setColumn("v", "variant");
    publish(table, PUBLISHED);
    source.append("b", 4);
    publish(table, PUBLISHED);

    assertServesSource();
    assertThat(icebergTable().schema().findType("v").isVariantType()).isTrue();
    assertThat(entry().columns()).contains("v");
  }

  @Test
  void upkeepSparesAnEntryThatLagsAndThenLetsItsFilesGo() throws Exception {
    table =
        Engines.open(spec(folder, catalog(entries.uri(), Map.of()), "orders").retainedVersions(2));
    source.deleteRows(1);
    publish(table, PUBLISHED);
    List<String> published = source.rows();
    Path manifestList =
        Path.of(icebergTable().currentSnapshot().manifestListLocation().replace("file:", ""));
    MirroredTable unaware = Engines.open(Engines.spec(folder, format).retainedVersions(2));
    for (int i = 0; i < 10; i++) {
      source.overwrite("a", 10 + i);
      Engines.sync(unaware);
    }

    assertThat(folder.resolve("_iceberg/metadata/v1.metadata.json")).doesNotExist();
    assertThat(TableReader.rows(IcebergGenerics.read(icebergTable()))).isEqualTo(published);

    for (int i = 0; i < 10; i++) {
      source.overwrite("a", 20 + i);
      publish(table, PUBLISHED);
    }
    assertServesSource();
    assertThat(manifestList).doesNotExist();
    assertThat(folder.resolve("_iceberg/published").toFile().list()).hasSize(6);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void carriesRowDeletesAndEverySnapshotOfABacklog(int formatVersion) throws Exception {
    table =
        Engines.open(
            spec(folder, catalog(entries.uri(), Map.of()), "orders")
                .icebergFormatVersion(formatVersion));
    publish(table, PUBLISHED);
    source.append("b", 3, 4);
    source.deleteRows(1, 3);
    source.append("b", 5);

    publish(table, PUBLISHED);

    assertServesSource();
    assertThat(icebergTable().snapshots()).hasSize(4);
    assertThat(icebergTable().properties()).containsEntry("gc.enabled", "false");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void stopsNewStreamsOnceSnapshotsHaveExpired(int formatVersion) throws Exception {
    table =
        Engines.open(
            spec(folder, catalog(entries.uri(), Map.of()), "orders")
                .icebergFormatVersion(formatVersion)
                .retainedVersions(3));

    publishVersions(11);

    assertServesSource();
    assertThat(SnapshotUtil.currentAncestors(icebergTable()))
        .extracting(Snapshot::operation)
        .containsExactly("append", "append", "append", "overwrite");
  }

  void publishVersions(int count) {
    for (int id = 0; id < count; id++) {
      source.append("a", 10 + id);
      publish(table, PUBLISHED);
    }
  }

  @Test
  void servesAHeldMirrorAtItsLastVersion() throws Exception {
    Engines.sync(Engines.open(Engines.spec(folder, format)));
    List<String> rows = source.rows();
    source.setUnsupportedColumn(true);

    SyncResult result = assertHeld(Engines.sync(table), Holds.UNSUPPORTED_TYPE);

    assertThat(result.publications())
        .extracting(PublicationResult::status)
        .containsExactly(PUBLISHED);
    assertThat(TableReader.rows(IcebergGenerics.read(icebergTable()))).isEqualTo(rows);
  }
}
