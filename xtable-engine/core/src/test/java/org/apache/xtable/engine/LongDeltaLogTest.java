package org.apache.xtable.engine;

import static org.apache.xtable.engine.api.SyncStatus.FAILED;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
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
import org.junit.jupiter.params.provider.ValueSource;

/** Each batch job is a new driver, and must not list a Delta source's whole history. */
class LongDeltaLogTest {
  private static final int CHECKPOINT = 503;

  @TempDir Path folder;
  private final AtomicInteger listings = new AtomicInteger();
  private DeltaSourceTable source;
  private Path log;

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
  void aNewDriverAppliesEachCommitWithoutAListing() {
    assertSyncsExactly();

    assertThat(listings).hasValue(0);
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

  @Test
  void findsACheckpointThatIsNamedByItsHint() throws IOException {
    String name = "%020d.checkpoint.%s.parquet".formatted(CHECKPOINT, UUID.randomUUID());
    Files.move(checkpoint(), log.resolve(name));
    writeHint("{\"version\":%d,\"v2Checkpoint\":{\"path\":\"%s\"}}".formatted(CHECKPOINT, name));

    assertThat(assertStatus(syncInNewDriver(), SYNCED).sourceVersion()).contains(source.version());
    assertThat(listings).hasValue(0);
  }

  @Test
  void findsACheckpointInParts() throws IOException {
    for (int part = 1; part <= 2; part++) {
      Files.copy(
          checkpoint(),
          log.resolve("%020d.checkpoint.%010d.%010d.parquet".formatted(CHECKPOINT, part, 2)));
    }
    Files.delete(checkpoint());
    writeHint("{\"version\":%d,\"parts\":2}".formatted(CHECKPOINT));

    assertThat(assertStatus(syncInNewDriver(), SYNCED).sourceVersion()).contains(source.version());
    assertThat(listings).hasValue(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{\"vers",
        "[]",
        "{\"version\":-1}",
        "{\"version\":501}",
        "{\"version\":9000}",
        "{\"version\":9223372036854775807}",
        "{\"version\":503,\"parts\":3}",
        "{\"version\":503,\"parts\":2000000000}"
      })
  void aWrongHintCostsOnlyAListing(String hint) throws IOException {
    writeHint(hint);

    assertThat(assertStatus(syncInNewDriver(), SYNCED).sourceVersion()).contains(source.version());
    assertThat(listings).hasValue(1);
  }

  @Test
  void aHintThatCannotBeReadCostsOnlyAListing() {
    StoreCall.Hook hook =
        call -> {
          if (call.path().endsWith("_last_checkpoint")) {
            throw new IOException("The object changed while it was read");
          }
        };

    SyncResult result =
        Engines.sync(Engines.open(Engines.spec(folder, TableFormat.ICEBERG), StoreKind.HDFS, hook));

    assertThat(assertStatus(result, SYNCED).sourceVersion()).contains(source.version());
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

  @Test
  void aGapIsNotTakenForTheEnd() throws IOException {
    Files.delete(log.resolve("%020d.json".formatted(CHECKPOINT + 1)));

    assertThat(assertStatus(syncInNewDriver(), FAILED).problem().orElseThrow())
        .contains("that version " + source.version() + " needs is missing");
  }

  private void assertSyncsExactly() {
    assertThat(assertStatus(syncInNewDriver(), SYNCED).sourceVersion()).contains(source.version());
    assertThat(TableReader.rows(TableFormat.ICEBERG, folder.toString())).isEqualTo(source.rows());
  }

  private SyncResult syncInNewDriver() {
    listings.set(0);
    return Engines.sync(
        Engines.open(
            Engines.spec(folder, TableFormat.ICEBERG),
            StoreKind.HDFS,
            call -> {
              if (call.verb() == StoreCall.Verb.LIST && call.path().equals(log)) {
                listings.incrementAndGet();
              }
            }));
  }

  private Path checkpoint() {
    return log.resolve("%020d.checkpoint.parquet".formatted(CHECKPOINT));
  }

  private void writeHint(String text) throws IOException {
    Files.writeString(log.resolve("_last_checkpoint"), text);
  }
}
