package org.apache.xtable.engine.format.iceberg.equality;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.format.iceberg.equality.KeyedTable.each;
import static org.apache.xtable.engine.format.iceberg.equality.KeyedTable.range;
import static org.apache.xtable.engine.format.iceberg.equality.KeyedTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.Cluster;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.parquet.ParquetFiles;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.task.LocalCluster;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What resolving equality deletes reads, and where. */
class ResolutionCostTest {
  @TempDir Path folder;
  private final List<String> opened = new CopyOnWriteArrayList<>();

  private KeyedTable table(boolean isPartitioned) {
    return new KeyedTable(folder, isPartitioned, Map.of(), optional(3, "a", Types.LongType.get()));
  }

  private MirroredTable newDriver(TableFormat target) {
    return newDriver(Engines.spec(folder, target));
  }

  private MirroredTable newDriver(TableSpec.Builder spec) {
    return Engines.open(
        spec,
        StoreKind.HDFS,
        call -> {
          if (call.verb() == StoreCall.Verb.OPEN && call.path().getParent().endsWith("data")) {
            opened.add(call.path().toString());
          }
        });
  }

  private SyncResult sync(KeyedTable source, SyncRequest request) {
    opened.clear();
    SyncResult result = Engines.assertStatus(Engines.sync(newDriver(DELTA), request), SYNCED);
    assertThat(source.mirroredRows()).isEqualTo(source.rows());
    return result;
  }

  private SyncResult sync(KeyedTable source) {
    return sync(source, SyncRequest.INCREMENTAL);
  }

  private void assertOpened(ContentFile<?>... files) {
    assertThat(Set.copyOf(opened))
        .containsExactlyInAnyOrderElementsOf(Stream.of(files).map(ContentFile::location).toList());
  }

  @Test
  void aNewDeleteReadsOnlyWhatItCanTouchEvenInANewDriver() {
    KeyedTable source = table(true);
    DataFile hit = source.append("p", each(1L, 2L, 3L, 9L));
    DataFile spanned = source.append("p", each(0L, 8L));
    source.append("p", each(2L));
    source.append("p", each(20L, 30L));
    source.append("q", each(1L, 2L, 3L));
    source.commit(source.keys("p", "a", each(2L)));
    sync(source);

    DeleteFile keys = source.keys("p", "a", each(1L, 3L));
    source.commit(keys);
    assertThat(sync(source).filesAdded()).isEqualTo(1);
    assertOpened(keys, hit, spanned);

    DataFile added = source.append("p", each(1L));
    sync(source);
    assertOpened(added);
  }

  @Test
  void eachOfManyDeletesReachesTheFilesWithinItsBounds() {
    Random random = new Random(Long.getLong("xtable.seed", 1));
    KeyedTable source = table(false);
    List<Long> keys = new ArrayList<>();
    for (long file = 0; file < 20; file++) {
      long low = 10 * file + random.nextInt(10);
      long high = low + random.nextInt(40);
      source.append(null, each(low, high));
      keys.addAll(List.of(low, high));
    }
    Collections.shuffle(keys, random);
    for (long key : keys.subList(0, 20)) {
      source.delete("a", each(key, key + List.of(0, 3, -90, 90).get(random.nextInt(4))));
    }

    sync(source);
  }

  @Test
  void moreDeletesThanFitHoldTheMirrorAndAreNotTriedAgain() {
    KeyedTable source = table(false);
    source.append(null, each(1L, 2L, 3L));
    source.delete("a", each(1L));
    List<Path> read = new CopyOnWriteArrayList<>();
    MirroredTable mirror =
        Engines.open(Engines.spec(folder, DELTA), StoreKind.HDFS, call -> read.add(call.path()));
    SyncRequest small = SyncRequest.INCREMENTAL.withMemoryLimit(1000);

    assertThat(
            Engines.assertHeld(Engines.sync(mirror, small), Holds.TOO_LARGE)
                .problem()
                .orElseThrow())
        .contains("Table orders", "XTableSparkSync");
    read.clear();
    Engines.assertHeld(Engines.sync(mirror, small), Holds.TOO_LARGE);
    assertThat(read).isNotEmpty().noneMatch(file -> file.toString().endsWith(".avro"));
    sync(source);
  }

  @Test
  void aCopyReadsItsFilesPositionsNoMoreOftenThanAVectorDoes() {
    KeyedTable source = table(false);
    DeleteFile positions = source.positions(source.append(null, each(1L, 2L, 3L)), 1);
    source.commit(positions);
    sync(source);
    int forVector = Collections.frequency(opened, positions.location());
    opened.clear();

    Engines.assertStatus(
        Engines.sync(newDriver(Engines.spec(folder, TableFormat.HUDI).sideFiles(true))), SYNCED);

    assertThat(Collections.frequency(opened, positions.location()))
        .isPositive()
        .isEqualTo(forVector);
    assertThat(TableReader.rows(TableFormat.HUDI, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void aComparisonAfterExpiryReadsOnlyTheNewDeletes() {
    KeyedTable source = table(false);
    DataFile hit = source.append(null, each(1L, 2L, 3L));
    source.append(null, each(5L, 7L));
    source.delete("a", each(1L, 6L));
    sync(source);

    DeleteFile keys = source.delete("a", each(2L));
    source.table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(sync(source).filesAdded()).isEqualTo(1);
    assertOpened(keys, hit);
  }

  @Test
  void deletesThatMatchNoNewRowChangeNoFileOfTheMirror() {
    KeyedTable source = table(false);
    source.append(null, each(1L, 3L, 5L));
    source.append(null, each(0L, 9L));
    source.delete("a", each(1L));
    sync(source);

    DeleteFile idle = source.delete("a", each(1L, 2L));
    assertThat(sync(source).filesRemoved()).isZero();
    assertThat(sync(source, MirroredSource.FULL).filesRemoved()).isZero();
    source.table.newRowDelta().removeDeletes(idle).commit();
    assertThat(sync(source).filesRemoved()).isZero();
    for (int version = 1; version <= 3; version++) {
      assertThat(folder.resolve("_delta_log/%020d.json".formatted(version)))
          .content()
          .doesNotContain("\"dataChange\":true");
    }
  }

  @Test
  void statusAndVerifyResolveAsASyncDoes() throws IOException {
    KeyedTable source = table(false);
    source.append(null, each(1L, 2L, 3L));
    source.append(null, each(0L, 9L));
    source.delete("a", each(1L));
    sync(source);
    Path older = onlyVector();
    source.delete("a", each(2L));
    Inspector inspector =
        Engines.open(Engines.spec(folder, DELTA)).inspector(SyncRequest.INCREMENTAL);

    assertThat(inspector.status().get(0).reason())
        .contains("The next sync adds 1 files and removes 1.");
    assertThat(inspector.verify().get(0).rows()).isEqualTo(4);

    Files.delete(older);
    assertThat(inspector.verify().get(0).verdict()).isEqualTo(Verification.Verdict.DIFFERENT);
    sync(source);
    assertThat(inspector.verify().get(0).verdict()).isEqualTo(Verification.Verdict.EQUAL);
    assertThat(inspector.status().get(0).state()).isEqualTo(MirrorStatus.State.CURRENT);
  }

  private Path onlyVector() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("xtableVectors"))) {
      return files.filter(file -> file.toString().endsWith(".bin")).findFirst().orElseThrow();
    }
  }

  @Test
  void hudiIsHeldOnlyByADeleteThatMatchesAndThenReadsOneFile() {
    KeyedTable source = table(false);
    MirroredTable driver = newDriver(HUDI);
    DataFile hit = source.append(null, each(1L, 3L));
    source.append(null, each(-1L, 5L));
    source.delete("a", each(2L));
    Engines.assertStatus(Engines.sync(driver), SYNCED);
    source.delete("a", each(0L, 4L));
    Engines.assertStatus(Engines.sync(driver), SYNCED);
    assertThat(TableReader.rows(HUDI, folder.toString())).hasSize(4);

    source.delete("a", each(3L));
    Engines.assertHeld(Engines.sync(driver), HudiHolds.ROW_DELETES);
    DeleteFile keys = source.delete("a", each(2L));
    opened.clear();
    Engines.assertHeld(Engines.sync(driver), HudiHolds.ROW_DELETES);
    assertOpened(keys, hit);
  }

  @Test
  void aFileWithNoLiveRowStaysOutOfAHudiMirror() {
    KeyedTable source = table(false);
    source.append(null, each(1L, 3L));
    source.append(null, each(7L));
    source.delete("a", each(1L, 3L));
    Engines.assertStatus(Engines.sync(newDriver(HUDI)), SYNCED);
    source.delete("a", each(2L));
    source.table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    Engines.assertStatus(Engines.sync(newDriver(HUDI)), SYNCED);

    assertThat(TableReader.rows(HUDI, folder.toString())).containsExactly("2|null");
  }

  @Test
  void aLongKeyColumnIsReadInSlices() {
    KeyedTable source =
        new KeyedTable(
            folder,
            false,
            Map.of("write.parquet.compression-codec", "uncompressed"),
            optional(3, "a", Types.StringType.get()));
    List<List<@Nullable Object>> rows =
        IntStream.range(0, 6000).mapToObj(key -> row(key + "x".repeat(900))).toList();
    source.append(null, rows);
    source.delete(
        "a",
        IntStream.range(0, 6000).filter(key -> key % 1000 != 999).mapToObj(rows::get).toList());

    sync(source);

    assertThat(source.mirroredRows()).hasSize(6);
  }

  @Test
  void onlyLargeWorkGoesToTheExecutorsAndTheDriverDoesItIfThereAreNone() {
    KeyedTable source = table(false);
    DataFile file = source.append(null, range(0, 9));
    sync(source);
    Cluster executors = new LocalCluster(Engines.HADOOP);

    DeleteFile small = source.delete("a", each(1L));
    sync(source, SyncRequest.INCREMENTAL.withClusterForKeys(executors, 2));
    assertOpened(small, file);

    source.commit(source.keys(FileFormat.AVRO, source.table.spec(), null, "a", each(2L)));
    sync(source, SyncRequest.INCREMENTAL.withClusterForKeys(executors, 1));
    assertThat(opened)
        .as("the footer, for the mirror's own checks")
        .containsExactly(file.location());

    DeleteFile large = source.delete("a", each(3L));
    sync(source, SyncRequest.INCREMENTAL.withClusterForKeys(split -> List.of(), 1));
    assertOpened(large, file);
  }

  @Test
  void keysThatDoNotFitInMemoryAreTakenAPartAtATime() {
    KeyedTable source = table(false);
    DataFile file = source.append(null, each(0L, 1L, 70_000L, 139_998L, 139_999L));
    sync(source);
    source.delete("a", each(LongStream.range(0, 70_000).map(key -> 2 * key).boxed().toArray()));

    sync(source, SyncRequest.INCREMENTAL.withMemoryLimit(4 << 20));

    assertThat(source.mirroredRows()).hasSize(2);
    assertThat(opened).filteredOn(file.location()::equals).hasSizeGreaterThan(2);
  }

  @Test
  void pagesAndRowGroupsThatCannotMatchAreNotDecoded() throws IOException {
    KeyedTable source =
        new KeyedTable(
            folder,
            false,
            Map.of(
                "write.parquet.page-row-limit",
                "700",
                "write.parquet.row-group-size-bytes",
                "24000"),
            optional(3, "a", Types.LongType.get()),
            optional(4, "b", Types.StringType.get()));
    DataFile file =
        source.append(
            null,
            LongStream.range(0, 24_000)
                .mapToObj(key -> row(key == 23_000 ? null : key, "k" + key % 3))
                .toList());
    sync(source);
    assertThat(file.splitOffsets()).hasSizeGreaterThan(1);
    source.delete(
        "a,b",
        List.of(
            row(2999L, "k2"),
            row(3000L, "k1"),
            row(4900L, "k1"),
            row(23_999L, "k2"),
            row(null, "k2")));
    List<String> live = source.rows();
    Path path = Path.of(file.location());
    byte[] whole = Files.readAllBytes(path);
    Files.write(path, withoutFirstPageOfKeys(file, whole));

    Engines.assertStatus(Engines.sync(newDriver(DELTA)), SYNCED);

    Files.write(path, whole);
    assertThat(source.mirroredRows()).hasSize(23_996).isEqualTo(live);
  }

  private static byte[] withoutFirstPageOfKeys(DataFile file, byte[] whole) throws IOException {
    Storage storage = new Storage(Engines.HADOOP, file.location());
    try (var reader = ParquetFiles.open(storage, storage.locate(file.location()), whole.length)) {
      int start = (int) reader.getRowGroups().get(0).getColumns().get(2).getFirstDataPageOffset();
      byte[] damaged = whole.clone();
      Arrays.fill(damaged, start, start + 50, (byte) -1);
      return damaged;
    }
  }
}
