package org.apache.xtable.engine.sources;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.delta.kernel.Table;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.SnapshotImpl;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which changes of schema a sync notices, and which make it read the old files' footers. */
class SchemaChangeTest {
  @TempDir Path folder;

  private final List<Path> footersRead = new CopyOnWriteArrayList<>();

  private MirroredTable open(TableFormat target) {
    return Engines.open(
        Engines.spec(folder, target),
        StoreKind.HDFS,
        call -> {
          if (call.verb() == StoreCall.Verb.OPEN && call.path().toString().contains("part=")) {
            footersRead.add(call.path());
          }
        });
  }

  private int footersReadBy(MirroredTable table) {
    footersRead.clear();
    Engines.assertStatus(Engines.sync(table), SYNCED);
    return footersRead.size();
  }

  @ParameterizedTest
  @CsvSource({"DELTA, ICEBERG", "ICEBERG, DELTA"})
  void aNewColumnNeedsNoFooterEvenOnANewDriver(TableFormat format, TableFormat target) {
    SourceTable source = SourceTable.create(format, folder);
    source.append("a", 1);
    assertThat(footersReadBy(open(target))).isEqualTo(1);

    source.addColumn("note");

    assertThat(footersReadBy(open(target))).isZero();
    assertThat(TableReader.rows(target, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void afterADropANewColumnIsCheckedAgainstEveryFile() {
    IcebergSourceTable source = new IcebergSourceTable(folder);
    source.addColumn("note");
    source.append("a", 1);
    MirroredTable table = open(TableFormat.DELTA);
    footersReadBy(table);

    source.table().updateSchema().deleteColumn("id").commit();
    assertThat(footersReadBy(table)).isZero();

    source.addColumn("other");
    assertThat(footersReadBy(table)).isEqualTo(1);
  }

  /** Each step is one commit, and is synced. */
  @ParameterizedTest
  @CsvSource({
    "id>key, false",
    "id>key +other, false",
    "id>key key>code, false",
    "id>key +id, true",
    "id>key +ID, true",
    "-id +id, true",
    "id>key note>id, true",
    "+a;b part>area +PART, true"
  })
  void deltaBefore32IsShutOutOnceAFileHasAnotherColumnUnderAName(String steps, boolean isShutOut) {
    IcebergSourceTable source = new IcebergSourceTable(folder);
    source.addColumn("note");
    source.append("a", 1);
    MirroredTable table = open(TableFormat.DELTA);
    footersReadBy(table);

    for (String step : steps.split(" ", -1)) {
      UpdateSchema update = source.table().updateSchema();
      switch (step.charAt(0)) {
        case '+' -> update.addColumn(step.substring(1), Types.LongType.get());
        case '-' -> update.deleteColumn(step.substring(1));
        default -> update.renameColumn(step.split(">", -1)[0], step.split(">", -1)[1]);
      }
      update.commit();
      footersReadBy(table);
    }

    Engine kernel = DefaultEngine.create(Engines.HADOOP);
    SnapshotImpl mirror =
        (SnapshotImpl) Table.forPath(kernel, folder.toString()).getLatestSnapshot(kernel);
    assertThat(mirror.getProtocol().getReaderFeatures().contains("vacuumProtocolCheck"))
        .isEqualTo(isShutOut);
  }

  @Test
  void aNamedSourceGoesOnOnceTheCursorsSchemaHasExpired() {
    IcebergSourceTable source = new IcebergSourceTable(folder);
    source.append("a", 1);
    source.addColumn("note");
    MirroredTable table = open(TableFormat.DELTA);
    SyncRequest stale = byName(source);
    Engines.assertStatus(Engines.sync(table, stale), SYNCED);

    source.table().updateSchema().deleteColumn("note").commit();
    source.append("a", 2);
    source
        .table()
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanExpiredMetadata(true)
        .commit();
    source.append("a", 3);

    Engines.assertStatus(Engines.sync(table, byName(source)), SYNCED);
    Engines.assertStatus(Engines.sync(table, stale), UP_TO_DATE);
    assertThat(TableReader.rows(TableFormat.DELTA, folder.toString()))
        .containsExactly("1|a", "2|a", "3|a");
  }

  private static SyncRequest byName(IcebergSourceTable source) {
    return SyncRequest.INCREMENTAL.withIcebergMetadataFile(
        ((HasTableOperations) source.table()).operations().current().metadataFileLocation());
  }
}
