package org.apache.xtable.engine.format.parquet;

import static java.util.stream.Collectors.joining;
import static org.apache.xtable.engine.api.SyncStatus.NO_SOURCE;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.testing.ParquetSourceTable.ID;
import static org.apache.xtable.engine.testing.ParquetSourceTable.touch;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.hold.HoldReason;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.ParquetSourceTable;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg's reader judges the rows. The mirror is Iceberg unless a test is about another. */
class ParquetSourceTest {
  private static final String SCHEMA =
      """
      {"type":"struct","fields":[{"name":"id","type":"long","nullable":false,"metadata":{}},
      {"name":"part","type":"string","nullable":true,"metadata":{}}]}""";

  private Path folder;
  private MirroredTable table;
  private final Map<String, Path> registered = new TreeMap<>();
  private final List<StoreCall> calls = new CopyOnWriteArrayList<>();
  private volatile Consumer<StoreCall> meanwhile = call -> {};

  @BeforeEach
  void openTable(@TempDir Path temporary) {
    folder = temporary.resolve("orders");
    table = open(Engines.spec(folder, TableFormat.ICEBERG));
  }

  private MirroredTable open(TableSpec.Builder spec) {
    return Engines.open(
        spec,
        StoreKind.HDFS,
        call -> {
          calls.add(call);
          meanwhile.accept(call);
        });
  }

  private void reopen() {
    table = open(Engines.spec(folder, TableFormat.ICEBERG));
  }

  private Path write(String file, long... ids) {
    return ParquetSourceTable.write(folder.resolve(file), ID, ids);
  }

  private SyncResult sync(SyncRequest request, SyncStatus expected) {
    calls.clear();
    return Engines.assertStatus(Engines.sync(table, request), expected);
  }

  private void assertSyncs(SyncRequest request, String... rows) {
    assertThat(TableReader.rows(TableFormat.ICEBERG, sync(request, SYNCED).location()))
        .containsExactly(rows);
  }

  private void assertSyncs(String... rows) {
    assertSyncs(SyncRequest.INCREMENTAL, rows);
  }

  private String held(SyncRequest request, HoldReason reason) {
    return Engines.assertHeld(Engines.sync(table, request), reason).problem().orElseThrow();
  }

  private String held(HoldReason reason) {
    return held(SyncRequest.INCREMENTAL, reason);
  }

  private List<String> partitionsTouched(StoreCall.Verb verb) {
    return calls.stream()
        .filter(call -> call.verb() == verb)
        .map(call -> folder.relativize(call.path()).toString())
        .filter(path -> path.startsWith("part="))
        .distinct()
        .toList();
  }

  private static SyncRequest after(String... partitions) {
    return SyncRequest.INCREMENTAL.withWrittenPartitions(Set.of(partitions));
  }

  private void age(Path tree) {
    try (Stream<Path> files = Files.walk(tree)) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofMinutes(61))));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "_temporary/0/task",
        ".spark-staging-1/part=b/file",
        "part=a/.hive-staging_hive_1/file"
      })
  void aWriteInProgressWaitsAndACrashedOneDoesNot(String staged) {
    write("part=a/1.parquet", 1);
    assertSyncs("1|a");
    write("part=a/2.parquet", 2);
    Path file = write(staged, 3);
    age(folder);
    touch(file);
    assertThat(held(ParquetHolds.WRITE_IN_PROGRESS)).contains(folder.toString(), "is in use");
    assertThat(sync(SyncRequest.INCREMENTAL.automatic(), UP_TO_DATE).problem().orElseThrow())
        .contains("may be behind");
    age(folder);
    assertSyncs("1|a", "2|a");
  }

  @Test
  void aJobThatCommitsDuringTheListingShowsWhole() {
    write("part=a/1.parquet", 1);
    write("part=b/2.parquet", 2);
    assertSyncs("1|a", "2|b");
    // Its file in the new partition comes too late for the listing of the table's folder.
    meanwhile =
        call -> {
          if (call.path().endsWith("part=b") && !Files.exists(folder.resolve("part=c"))) {
            write("part=b/3.parquet", 3);
            write("part=c/4.parquet", 4);
          }
        };
    assertSyncs("1|a", "2|b", "3|b", "4|c");
  }

  @Test
  void aFileThatTheNextOverwriteDeletesFailsNoSync() {
    Path doomed = write("part=a/1.parquet", 1);
    meanwhile =
        call -> {
          if (call.path().equals(doomed) && Files.exists(doomed)) {
            Folders.delete(doomed);
            write("part=a/2.parquet", 2);
          }
        };
    assertSyncs("2|a");
  }

  @Test
  void aHudiMirrorPutsNoGuardInTheWayOfAWriteThatHasJustBegun() {
    Path file = write("part=a/1.parquet", 1);
    table = open(Engines.spec(folder, TableFormat.HUDI));
    meanwhile =
        call -> {
          if (call.path().equals(file)) {
            touch(folder.resolve(".spark-staging-1/_temporary/0"));
          }
        };
    held(ParquetHolds.WRITE_IN_PROGRESS);
    assertThat(Folders.contents(file.getParent())).containsOnlyKeys("1.parquet");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void filesThatKeepArrivingStopOnlyAWriteThatTheyBelongTo(boolean areOfOneWrite) {
    write("part=a/1.parquet", 1);
    assertSyncs("1|a");
    UUID job = UUID.randomUUID();
    AtomicInteger count = new AtomicInteger();
    meanwhile =
        call -> {
          if (call.path().endsWith("part=a")) {
            write(
                "part=a/part-"
                    + count.incrementAndGet()
                    + "-"
                    + (areOfOneWrite ? job : UUID.randomUUID())
                    + ".parquet",
                2);
          }
        };
    if (areOfOneWrite) {
      assertThat(held(ParquetHolds.WRITE_IN_PROGRESS)).contains("changed each time");
    } else {
      assertSyncs("1|a", "2|a", "2|a", "2|a");
    }
  }

  @Test
  void aSyncAfterAWriteListsAndReadsOnlyWhatWasWritten() {
    for (int part = 10; part < 40; part++) {
      write("part=p" + part + "/1.parquet", part);
    }
    age(folder);
    sync(SyncRequest.INCREMENTAL, SYNCED);
    Folders.delete(folder.resolve("part=p11"));
    write("part=p11/2.parquet", 2);
    assertThat(sync(after("part=p11"), SYNCED).filesRemoved()).isEqualTo(1);
    assertThat(partitionsTouched(StoreCall.Verb.LIST)).containsExactly("part=p11");
    assertThat(partitionsTouched(StoreCall.Verb.OPEN)).containsExactly("part=p11/2.parquet");
    assertThat(folder.resolve("_xtable/listing-changes")).exists();

    // A new driver lists all, and reads one footer for each schema in the two stored files.
    reopen();
    Folders.delete(folder.resolve("part=p12"));
    write("part=p13/2.parquet", 2);
    SyncResult result = sync(SyncRequest.INCREMENTAL, SYNCED);
    assertThat(List.of(result.filesAdded(), result.filesRemoved())).containsExactly(1L, 1L);
    assertThat(partitionsTouched(StoreCall.Verb.OPEN))
        .containsExactlyInAnyOrder(
            "part=p10/1.parquet", "part=p11/2.parquet", "part=p13/2.parquet");
  }

  @Test
  void aHintOutlastsASyncThatHadToWait() {
    write("part=a/x=1/1.parquet", 1);
    write("part=b/x=1/2.parquet", 2);
    assertSyncs("1|a", "2|b");
    write("part=a/x=1/3.parquet", 3);
    touch(folder.resolve("_temporary/0"));
    sync(after("part=a/x=1").automatic(), UP_TO_DATE);
    write("part=b/x=1/4.parquet", 4);
    Folders.delete(folder.resolve("_temporary"));
    assertSyncs(after("part=b"), "1|a", "2|b", "3|a", "4|b");
  }

  @Test
  void aHintDoesNotUndoWhatAnotherDriverHasMirrored() {
    write("part=a/x=1/1.parquet", 1);
    assertSyncs("1|a");
    write("part=a/x=1/2.parquet", 2);
    Engines.assertStatus(
        Engines.sync(Engines.open(Engines.spec(folder, TableFormat.ICEBERG))), SYNCED);
    write("part=b/x=1/3.parquet", 3);
    assertSyncs(after("part=b/x=1"), "1|a", "2|a", "3|b");
  }

  @Test
  void aDamagedListingCostsOnlyTime() throws IOException {
    write("part=a/1.parquet", 1);
    assertSyncs("1|a");
    Path listing = folder.resolve("_xtable/listing");
    Files.write(listing, Arrays.copyOf(Files.readAllBytes(listing), (int) Files.size(listing) - 3));
    write("part=a/2.parquet", 2);
    reopen();
    assertSyncs("1|a", "2|a");
  }

  @Test
  void aNewValueThatWidensAPartitionColumnRestatesTheOldOnes() {
    write("part=01/1.parquet", 1);
    assertSyncs("1|1");
    write("part=x/2.parquet", 2);
    assertSyncs("1|01", "2|x");
  }

  @Test
  void conflictingTypesNameBothFiles() {
    write("part=a/1.parquet", 1);
    Path text =
        ParquetSourceTable.write(
            folder.resolve("part=b/2.parquet"),
            ID + "optional group s { optional binary Note (STRING); }",
            2);
    Path number =
        ParquetSourceTable.write(
            folder.resolve("part=c/3.parquet"),
            ID + "optional group S { optional int32 note; }",
            3);
    assertThat(held(ParquetHolds.CONFLICTING_TYPES))
        .contains("s.Note has type string in file:" + text, "int in file:" + number);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"part=b/x=1", "other=b", "backup", "backup/part=b", "part=", "part=b/PART=c"})
  void aFolderThatSparkWouldRefuseIsNamed(String stray) {
    write("part=a/1.parquet", 1);
    assertSyncs("1|a");
    write(stray + "/2.parquet", 2);
    assertThat(held(ParquetHolds.CONFLICTING_FOLDERS)).contains(stray);
  }

  @Test
  void aFileWithOtherValuesThanItsPartitionIsHeld() {
    write("id=1/1.parquet", 1, 1);
    sync(SyncRequest.INCREMENTAL, SYNCED);
    Path file = write("id=2/2.parquet", 2, 3);
    assertThat(held(ParquetHolds.PARTITION_IN_FILE)).contains(file.toString());
  }

  @Test
  void aStreamingJobsLogIsTheListOfFiles() throws IOException {
    List<Path> files =
        IntStream.range(0, 4).mapToObj(id -> write("part=a%2Fb c/" + id + ".parquet", id)).toList();
    touch(folder.resolve("_temporary/0"));
    log("0", files.get(0));
    assertSyncs("0|a/b c");
    log("1.compact", files.get(0), files.get(1));
    log("2", files.get(2));
    log(".3.tmp", files.get(3));
    Files.delete(folder.resolve("_spark_metadata/0"));
    assertSyncs("0|a/b c", "1|a/b c", "2|a/b c");
    log("3", ParquetSourceTable.write(folder.resolveSibling("old/part=a/4.parquet"), ID, 4));
    assertThat(held(ParquetHolds.SINK_MOVED)).contains("old/part=a/4.parquet");
  }

  private void log(String batch, Path... files) throws IOException {
    Files.writeString(
        touch(folder.resolve("_spark_metadata/" + batch)),
        Stream.of(files)
            .map(
                file ->
                    "\n{\"path\":\"%s\",\"size\":%d,\"isDir\":false,\"modificationTime\":1,\"action\":\"add\"}"
                        .formatted(file.toUri(), file.toFile().length()))
            .collect(joining("", "v1", "")));
  }

  @Test
  void aTableByNameHasTheCatalogsPartitionsWhereverTheyLie() {
    registered.put("a", write("part=a/1.parquet", 1).getParent());
    registered.put(
        "01",
        ParquetSourceTable.write(folder.resolveSibling("elsewhere/000000_0"), ID, 2).getParent());
    registered.put("empty", folder.resolve("missing"));
    write("part=unregistered/3.parquet", 3);
    write("part=a/below/4.parquet", 4);
    table = open(Engines.spec(folder, TableFormat.ICEBERG).sourceFormat(TableFormat.PARQUET));
    assertSyncs(byName(SyncRequest.INCREMENTAL, Map.of()), "1|a", "2|01");

    registered.put("b", registered.remove("01"));
    assertSyncs(byName(after("part=01", "part=b"), Map.of()), "1|a", "2|b");
    assertThat(partitionsTouched(StoreCall.Verb.LIST)).isEmpty();
    assertThat(
            held(
                byName(SyncRequest.INCREMENTAL, Map.of("pathglobfilter", "*.x")),
                ParquetHolds.READ_OPTION))
        .contains("pathglobfilter");
    held(
        byName(SyncRequest.INCREMENTAL, Map.of("transactional", "TRUE")),
        ParquetHolds.TRANSACTIONAL);
    registered.put("c", registered.get("b"));
    assertThat(held(byName(SyncRequest.INCREMENTAL, Map.of()), ParquetHolds.CONFLICTING_FOLDERS))
        .contains("part=b and part=c");

    reopen();
    held(ParquetHolds.SYNCED_BY_NAME);
    assertSyncs(SyncRequest.INCREMENTAL.withMode(SyncMode.FULL), "1|a", "3|unregistered", "4|a");
  }

  private SyncRequest byName(SyncRequest request, Map<String, String> options) {
    return request.withParquetTable(
        new ParquetTable.Lookup() {
          @Override
          public ParquetTable table() {
            return ParquetTable.of(SCHEMA, List.of("part"), true, options);
          }

          @Override
          public List<ParquetTable.Partition> partitions() {
            return registered.entrySet().stream()
                .map(
                    each ->
                        ParquetTable.Partition.of(
                            "part=" + each.getKey(),
                            List.of(each.getKey()),
                            each.getValue().toString(),
                            Optional.empty()))
                .toList();
          }

          @Override
          public List<ParquetTable.Partition> partitions(Set<String> names) {
            return partitions().stream()
                .filter(partition -> names.contains(partition.name()))
                .toList();
          }
        });
  }

  @Test
  void aReplacedFileGetsANewSideFile() {
    table = open(Engines.spec(folder, TableFormat.HUDI).sideFiles(true));
    for (int id = 1; id <= 2; id++) {
      // Hudi misreads such a column, so it gets a copy.
      Path file =
          ParquetSourceTable.write(
              folder.resolve("part=a/1.parquet"),
              ID + "optional int32 small (INTEGER(16,true));",
              id);
      age(file);
      assertThat(sync(SyncRequest.INCREMENTAL, SYNCED).sideFiles()).isEqualTo(1);
      assertThat(Folders.sideFiles(folder)).hasSize(id);
    }
  }

  @ParameterizedTest
  @EnumSource(names = "PARQUET", mode = EnumSource.Mode.EXCLUDE)
  void noFolderOfAnotherFormatsTableIsPlainParquet(TableFormat format) {
    SourceTable.create(format, folder).append("a", 1);
    Path file =
        folder.resolve(
            Folders.contents(folder).keySet().stream()
                .filter(name -> name.matches("[^._].*\\.parquet"))
                .findFirst()
                .orElseThrow());
    for (Path inside = file.getParent(); inside.startsWith(folder); inside = inside.getParent()) {
      TableSpec.Builder spec = Engines.spec(inside, TableFormat.ICEBERG);
      assertThat(Engines.open(spec).survey().source())
          .isEqualTo(inside.equals(folder) ? Optional.of(format) : Optional.empty());
      Engines.assertHeld(
          Engines.sync(Engines.open(spec.sourceFormat(TableFormat.PARQUET))),
          inside.equals(folder) ? Holds.WRONG_SOURCE_FORMAT : ParquetHolds.INSIDE_TABLE);
    }
  }

  @Test
  void detectionTakesNothingThatMayBeSomethingElse() throws IOException {
    write("customers/1.parquet", 1);
    sync(SyncRequest.INCREMENTAL, NO_SOURCE);
    Folders.delete(folder);
    Files.writeString(touch(folder.resolve("orders.csv")), "id\n1\n");
    sync(SyncRequest.INCREMENTAL, NO_SOURCE);
    Folders.delete(folder);
    write("part=a/000000_0", 1);
    sync(SyncRequest.INCREMENTAL.automatic(), NO_SOURCE);
    // Delta makes this folder, then writes files, and then its first commit.
    Files.createDirectory(folder.resolve("_delta_log"));
    sync(SyncRequest.INCREMENTAL, NO_SOURCE);
    Files.delete(folder.resolve("_delta_log"));
    assertSyncs("1|a");
    reopen();
    sync(SyncRequest.INCREMENTAL.automatic(), UP_TO_DATE);
  }
}
