package org.apache.xtable.engine.cost;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.memory.MemoryAccount.BYTES_PER_FILE;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.apache.iceberg.Snapshot;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.DeltaSourceTable;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.Rendezvous;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Catching up on many commits takes neither a round trip for each, nor the job's heap. */
class BacklogCostTest {
  private static final int COMMITS = 24;

  @TempDir Path folder;
  private final List<String> opened = new CopyOnWriteArrayList<>();

  @ParameterizedTest
  @CsvSource({
    "DELTA, ICEBERG, OPEN, .*/_delta_log/0+1[0-3]\\.json",
    "DELTA, ICEBERG, STAT, .*/_delta_log/0+1[2-5]\\.json",
    "ICEBERG, DELTA, STAT, .*/metadata/v1[2-5]\\.metadata\\.json",
    "ICEBERG, DELTA, OPEN, .*-m0\\.avro"
  })
  void aDriverThatIsBehindReadsSeveralCommitsAtOnce(
      TableFormat format, TableFormat target, StoreCall.Verb verb, String files) {
    AtomicReference<StoreCall.Hook> hook = new AtomicReference<>(call -> {});
    SourceTable source = SourceTable.create(format, folder);
    source.append("a", 0);
    MirroredTable mirror =
        Engines.open(Engines.spec(folder, target), StoreKind.HDFS, call -> hook.get().before(call));
    assertStatus(Engines.sync(mirror), SYNCED);
    appendMany(source);
    Rendezvous reads = new Rendezvous(4);
    hook.set(
        call -> {
          if (call.verb() == verb && call.path().toString().matches(files)) {
            reads.arrive();
          }
        });

    assertThat(assertStatus(Engines.sync(mirror), SYNCED).filesAdded()).isEqualTo(COMMITS);

    assertThat(reads.isComplete()).isTrue();
    assertThat(TableReader.rows(target, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void aHudiBacklogsCommitsAreReadTogether() {
    SourceTable source = mirrored(TableFormat.HUDI, TableFormat.DELTA);
    LongStream.rangeClosed(1, 5).forEach(id -> source.append("p" + id, id));
    Rendezvous reads = new Rendezvous(4);
    StoreCall.Hook hook =
        call -> {
          // The newest is read first, to tell a source from a mirror.
          String name = call.path().getFileName().toString();
          if (call.verb() == StoreCall.Verb.OPEN
              && name.endsWith(".commit")
              && !name.startsWith(source.version())) {
            reads.arrive();
          }
        };

    assertStatus(
        Engines.sync(Engines.open(Engines.spec(folder, TableFormat.DELTA), StoreKind.HDFS, hook)),
        SYNCED);

    assertThat(reads.isComplete()).isTrue();
    assertThat(TableReader.rows(TableFormat.DELTA, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void anIcebergBacklogOfOneKindReadsOnlyTheManifestListsAtItsEnds() {
    SourceTable source = mirrored(TableFormat.ICEBERG, TableFormat.DELTA);
    appendMany(source);

    assertStatus(Engines.sync(newDriver(TableFormat.DELTA)), SYNCED);

    assertThat(opened).filteredOn(name -> name.startsWith("snap-")).hasSize(2);
    assertThat(TableReader.rows(TableFormat.DELTA, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void twoMirrorsReadADeltaBacklogOnce() {
    DeltaSourceTable source =
        (DeltaSourceTable) mirrored(TableFormat.DELTA, Engines.mirrorFormats());
    appendMany(source);
    source.checkpoint();

    assertThat(newDriver(Engines.mirrorFormats()).sync(SyncRequest.INCREMENTAL))
        .extracting(result -> assertStatus(result, SYNCED).filesAdded())
        .containsExactly((long) COMMITS, (long) COMMITS);

    assertThat(opened)
        .filteredOn(name -> name.matches("\\d{20}\\.json"))
        .hasSize(COMMITS + 1)
        .doesNotHaveDuplicates();
  }

  @Test
  void aDeltaBacklogThatWouldNotFitIsCompared() {
    SourceTable source = mirrored(TableFormat.DELTA, TableFormat.ICEBERG);
    appendMany(source);
    source.compact("a");
    source.append("b", 100);

    assertStatus(
        Engines.sync(
            newDriver(TableFormat.ICEBERG), SyncRequest.INCREMENTAL.withMemoryLimit(100_000)),
        SYNCED);

    assertThat(TableReader.iceberg(folder.toString()).history())
        .as("one commit for all three kinds")
        .hasSize(2);
    assertThat(TableReader.rows(TableFormat.ICEBERG, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void rewritesWhoseSumWouldNotFitAreSplit() {
    SourceTable source = mirrored(TableFormat.DELTA, Engines.mirrorFormats());
    for (long id = 1; id <= 6; id++) {
      source.append("p" + id, id);
    }
    newDriver(Engines.mirrorFormats()).sync(SyncRequest.INCREMENTAL);
    LongStream.rangeClosed(1, 6).forEach(id -> source.compact("p" + id));

    newDriver(Engines.mirrorFormats())
        .sync(SyncRequest.INCREMENTAL.withMemoryLimit(30 * BYTES_PER_FILE))
        .forEach(result -> assertThat(assertStatus(result, SYNCED).filesAdded()).isEqualTo(6));

    assertThat(TableReader.iceberg(folder.toString()).snapshots())
        .extracting(Snapshot::operation)
        .startsWith("append", "append", "replace", "replace")
        .containsOnly("append", "replace");
    assertThat(TableReader.rows(TableFormat.ICEBERG, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void icebergCommitsThatRewriteMoreEntriesThanFitAreFollowed() {
    IcebergSourceTable source = new IcebergSourceTable(folder);
    for (int manifest = 0; manifest < 4; manifest++) {
      for (int file = 0; file < 5; file++) {
        source.append(manifest + "x" + file, 5L * manifest + file);
      }
    }
    source
        .table()
        .rewriteManifests()
        .clusterBy(file -> file.partition().get(0, String.class).charAt(0))
        .commit();
    assertStatus(Engines.sync(newDriver(TableFormat.DELTA)), SYNCED);
    LongStream.range(0, 4).forEach(manifest -> source.overwrite(manifest + "x0"));

    SyncResult result =
        Engines.sync(
            newDriver(TableFormat.DELTA),
            SyncRequest.INCREMENTAL.withMemoryLimit(10 * BYTES_PER_FILE));

    assertThat(assertStatus(result, SYNCED).filesRemoved()).isEqualTo(4);
    assertThat(TableReader.rows(TableFormat.DELTA, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void aCommitWithMoreDeleteFilesThanFitIsLeftToAComparison() {
    SourceTable source = new IcebergSourceTable(folder);
    source.append("a", LongStream.range(0, 10).toArray());
    assertStatus(Engines.sync(newDriver(TableFormat.DELTA)), SYNCED);
    LongStream.range(0, 6).forEach(source::deleteRows);

    SyncResult result =
        Engines.sync(
            newDriver(TableFormat.DELTA),
            SyncRequest.INCREMENTAL.withMemoryLimit(2 * BYTES_PER_FILE));

    assertStatus(result, SYNCED);
    assertThat(TableReader.rows(TableFormat.DELTA, folder.toString())).isEqualTo(source.rows());
  }

  private SourceTable mirrored(TableFormat format, TableFormat... targets) {
    SourceTable source = SourceTable.create(format, folder);
    source.append("a", 0);
    Engines.open(Engines.spec(folder, targets))
        .sync(SyncRequest.INCREMENTAL)
        .forEach(result -> assertStatus(result, SYNCED));
    return source;
  }

  private static void appendMany(SourceTable source) {
    LongStream.rangeClosed(1, COMMITS).forEach(id -> source.append("a", id));
  }

  private MirroredTable newDriver(TableFormat... targets) {
    return Engines.open(
        Engines.spec(folder, targets),
        StoreKind.HDFS,
        call -> {
          if (call.verb() == StoreCall.Verb.OPEN) {
            opened.add(call.path().getFileName().toString());
          }
        });
  }
}
