package org.apache.xtable.engine.sources;

import static org.apache.xtable.engine.api.SyncStatus.FAILED;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.DeltaSourceTable;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A Delta source's log is read to its true end, whatever its hint says and wherever it has gaps.
 */
class LongDeltaLogTest {
  private static final int CHECKPOINT = 503;

  @TempDir Path folder;
  private final AtomicInteger listings = new AtomicInteger();
  private DeltaSourceTable source;
  private Path log;
  private long listingMillis;

  /** The mirror is two commits behind the checkpoint, and the source two ahead of it. */
  @BeforeEach
  void mirrorALongLog() {
    source = new DeltaSourceTable(folder);
    log = folder.resolve("_delta_log");
    IntStream.range(0, CHECKPOINT - 3).forEach(commit -> source.overwrite("empty"));
    source.append("a", 1);
    assertStatus(syncInNewDriver(), SYNCED);
    source.append("a", 2);
    source.append("b", 3);
    source.checkpoint();
    source.compact("a");
    source.append("b", 4);
  }

  @Test
  void aNewDriverAppliesEachCommit() {
    assertSyncsExactly();
    assertThat(TableReader.iceberg(folder.toString()).snapshots())
        .extracting(Snapshot::operation)
        .containsExactly("append", "append", "replace", "append");
  }

  @Test
  void commitsBeforeASchemaChangeKeepTheirOwnSchema() {
    source.addColumn("note");
    source.append("b", 5);

    assertSyncsExactly();

    assertThat(TableReader.iceberg(folder.toString()).snapshots())
        .extracting(Snapshot::schemaId)
        .containsExactly(0, 0, 0, 0, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"vers", "[]", "{\"version\":-1}", "{\"version\":9000}"})
  void aWrongHintIsNotBelieved(String hint) throws IOException {
    MirroredTable mirror = driverThatHasListedOverAPage();
    source.append("c", 5);
    writeHint(hint);

    assertThat(assertStatus(Engines.sync(mirror), SYNCED).sourceVersion())
        .contains(source.version());
  }

  @Test
  void aHintFromBeforeACleanUpIsNotBelieved() throws IOException {
    String hint = Files.readString(log.resolve("_last_checkpoint"));
    byte[] checkpoint = Files.readAllBytes(checkpoint());
    IntStream.range(0, 40).forEach(commit -> source.overwrite("empty"));
    source.expireHistory();
    Files.write(checkpoint(), checkpoint);
    writeHint(hint);

    assertSyncsExactly();
  }

  @ParameterizedTest
  @CsvSource({"0, 40", "1, 1"})
  void aGapIsNeverTakenForTheEnd(int commitsBeforeIt, int length) throws IOException {
    MirroredTable running = newDriver();
    assertStatus(Engines.sync(running), SYNCED);
    IntStream.range(0, commitsBeforeIt).forEach(commit -> source.overwrite("empty"));
    loseCommits(length);
    source.append("c", 5);

    for (MirroredTable mirror : List.of(running, newDriver())) {
      assertThat(assertStatus(Engines.sync(mirror), FAILED).problem().orElseThrow())
          .contains("that version " + source.version() + " needs is missing");
    }
  }

  @Test
  void aCheckpointBeyondAGapIsFoundWithoutWaitingForTheNextListing() throws IOException {
    MirroredTable mirror = driverThatHasListedOverAPage();
    listings.set(0);
    assertStatus(Engines.sync(mirror), UP_TO_DATE);
    assertThat(listings).hasValue(0);
    long first = Long.parseLong(source.version()) + 1;
    IntStream.range(0, 20).forEach(commit -> source.overwrite("empty"));
    source.append("c", 5);
    source.checkpoint();
    for (long version = first; version < first + 20; version++) {
      Files.delete(commit(version));
    }

    assertThat(assertStatus(Engines.sync(mirror), SYNCED).sourceVersion())
        .contains(source.version());
    assertThat(TableReader.rows(TableFormat.ICEBERG, folder.toString())).isEqualTo(source.rows());
  }

  /** Its listings are slow, so that the next is not due within the test. */
  private MirroredTable driverThatHasListedOverAPage() throws IOException {
    for (int file = 0; file < CHECKPOINT; file++) {
      Files.createFile(log.resolve(".%020d.json.old".formatted(file)));
    }
    listingMillis = 100;
    MirroredTable mirror = newDriver();
    assertStatus(Engines.sync(mirror), SYNCED);
    return mirror;
  }

  private void loseCommits(int count) throws IOException {
    for (int lost = 0; lost < count; lost++) {
      source.overwrite("empty");
      Files.delete(commit(Long.parseLong(source.version())));
    }
  }

  private Path commit(long version) {
    return log.resolve("%020d.json".formatted(version));
  }

  private void assertSyncsExactly() {
    assertThat(assertStatus(syncInNewDriver(), SYNCED).sourceVersion()).contains(source.version());
    assertThat(TableReader.rows(TableFormat.ICEBERG, folder.toString())).isEqualTo(source.rows());
  }

  private SyncResult syncInNewDriver() {
    return Engines.sync(newDriver());
  }

  private MirroredTable newDriver() {
    return Engines.open(
        Engines.spec(folder, TableFormat.ICEBERG),
        StoreKind.HDFS,
        call -> {
          if (call.verb() == StoreCall.Verb.LIST && call.path().equals(log)) {
            listings.incrementAndGet();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(listingMillis));
          }
        });
  }

  private Path checkpoint() {
    return log.resolve("%020d.checkpoint.parquet".formatted(CHECKPOINT));
  }

  private void writeHint(String text) throws IOException {
    Files.writeString(log.resolve("_last_checkpoint"), text);
  }
}
