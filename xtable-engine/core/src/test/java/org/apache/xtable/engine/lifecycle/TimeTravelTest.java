package org.apache.xtable.engine.lifecycle;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.apache.xtable.engine.testing.MirroredSource.FULL;
import static org.assertj.core.api.Assertions.assertThat;

import io.delta.kernel.Snapshot;
import io.delta.kernel.defaults.engine.DefaultEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.hudi.HudiReader;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A mirror as of a time has the rows that its source had then, however late it was synced. */
class TimeTravelTest {
  private static final DateTimeFormatter HUDI_INSTANT =
      DateTimeFormatter.ofPattern("uuuuMMddHHmmssSSS").withZone(ZoneOffset.UTC);

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"ICEBERG", "HUDI"})
  void commitsOfPastDaysKeepTheirTimes(TableFormat target) throws IOException {
    MirroredSource table = MirroredSource.create(target, folder);
    table.source().append("a", 1);
    Instant first = dateDeltaCommit(1, Duration.ofDays(-3));
    table.sync(SYNCED);
    table.sync(FULL, SYNCED);
    table.source().append("b", 2);
    Instant second = dateDeltaCommit(2, Duration.ofDays(-2));
    table.source().overwrite("a", 3);
    Instant third = dateDeltaCommit(3, Duration.ofDays(-1));
    table.sync(SYNCED);

    assertThat(rowsAsOf(target, first)).containsExactly("1|a");
    assertThat(rowsAsOf(target, second.minusMillis(1))).containsExactly("1|a");
    assertThat(rowsAsOf(target, second)).containsExactly("1|a", "2|b");
    assertThat(rowsAsOf(target, third.minusMillis(1))).containsExactly("1|a", "2|b");
    assertThat(rowsAsOf(target, third)).containsExactly("2|b", "3|a");
  }

  @ParameterizedTest
  @EnumSource(names = {"ICEBERG", "HUDI"})
  void aSourceClockThatJumpsLeavesTheNewestCommitCurrent(TableFormat target) throws IOException {
    MirroredSource table = MirroredSource.create(target, folder);
    table.source().append("a", 1);
    dateDeltaCommit(1, Duration.ofDays(3));
    table.sync(SYNCED);
    table.source().append("b", 2);
    dateDeltaCommit(2, Duration.ofDays(-3));
    table.sync(SYNCED);

    table.assertExact();
    assertThat(rowsAsOf(target, Instant.now().plusSeconds(1))).containsExactly("1|a", "2|b");
  }

  @Test
  void aDeltaMirrorHasTheTimesOfIcebergsLogThroughARollback() throws IOException {
    MirroredSource table = MirroredSource.create(DELTA, folder);
    Table source = ((IcebergSourceTable) table.source()).table();
    table.source().append("a", 1);
    long firstSnapshot = source.currentSnapshot().snapshotId();
    Map<Instant, List<String>> expected = new LinkedHashMap<>();
    List<Runnable> changes =
        List.of(
            () -> {},
            () -> table.source().append("b", 2),
            () -> source.manageSnapshots().rollbackTo(firstSnapshot).commit());
    for (Runnable change : changes) {
      change.run();
      long time = source.history().get(expected.size()).timestampMillis();
      expected.put(Instant.ofEpochMilli(time), table.source().rows());
      table.sync(SYNCED);
    }

    expected.forEach((time, rows) -> assertThat(rowsAsOf(DELTA, time)).isEqualTo(rows));
    assertThat(Files.getLastModifiedTime(deltaCommit(2)).toMillis())
        .isEqualTo(source.history().get(2).timestampMillis());
  }

  @Test
  void aDeltaMirrorWithoutTimestampsGainsThem() throws IOException {
    MirroredSource table = MirroredSource.create(DELTA, folder);
    table.source().append("a", 1);
    table.sync(SYNCED);
    table.editMetadata(
        "\"inCommitTimestamp\":\\d+,|\"inCommitTimestamp\",|\"delta.enableInCommitTimestamps\":\"true\",",
        "");
    Instant first = dateDeltaCommit(0, Duration.ofDays(-1));
    for (long id : new long[] {2, 3}) {
      table.source().append("a", id);
      table.sync(SYNCED);
    }

    assertThat(TableReader.delta(folder.toString()).getTableProperties())
        .containsEntry("delta.inCommitTimestampEnablementVersion", "1");
    assertThat(rowsAsOf(DELTA, first)).containsExactly("1|a");
    long second = ((IcebergSourceTable) table.source()).table().history().get(1).timestampMillis();
    assertThat(rowsAsOf(DELTA, Instant.ofEpochMilli(second))).containsExactly("1|a", "2|a");
  }

  private Path deltaCommit(int version) {
    return folder.resolve("_delta_log/%020d.json".formatted(version));
  }

  private Instant dateDeltaCommit(int version, Duration fromNow) throws IOException {
    FileTime time = FileTime.fromMillis(Instant.now().plus(fromNow).toEpochMilli());
    Files.setLastModifiedTime(deltaCommit(version), time);
    return time.toInstant();
  }

  private List<String> rowsAsOf(TableFormat format, Instant time) {
    if (format == DELTA) {
      DefaultEngine kernel = DefaultEngine.create(Engines.HADOOP);
      Snapshot snapshot =
          io.delta.kernel.Table.forPath(kernel, folder.toString())
              .getSnapshotAsOfTimestamp(kernel, time.toEpochMilli());
      return TableReader.rows(snapshot);
    }
    return format == ICEBERG
        ? TableReader.rows(
            IcebergGenerics.read(TableReader.iceberg(folder.toString()))
                .asOfTime(time.toEpochMilli()))
        : HudiReader.rowsAsOf(folder, HUDI_INSTANT.format(time));
  }
}
