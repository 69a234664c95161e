package org.apache.xtable.engine.format.hudi;

import static org.apache.xtable.engine.format.hudi.FakeSource.IN_FILES;
import static org.apache.xtable.engine.format.hudi.FakeSource.IN_FOLDERS;
import static org.apache.xtable.engine.testing.Engines.assertThrowsHold;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieMetadataColumnStats;
import org.apache.hudi.avro.model.LongWrapper;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.target.index.NullPartitions;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.testing.CountingFileSystem;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Mirrors are judged by the files that Hudi's own index returns. */
class HudiTargetTest {
  private static final String A = "part=a/1.parquet";
  private static final String B = "part=New York/2.parquet";
  private static final String C = "part=a%2Fb/3_c_d.parquet";

  @TempDir Path folder;

  private MirrorDriver driver(int tableVersion) {
    return new MirrorDriver(
        Engines.spec(folder).hudiTableVersion(tableVersion).retainedVersions(3));
  }

  private MirrorDriver driverWithBounds(int tableVersion) {
    return new MirrorDriver(
        Engines.spec(folder).hudiTableVersion(tableVersion).hudiDataSkipping(true));
  }

  private void assertReads(String... paths) {
    assertThat(HudiReader.files(folder)).containsExactlyInAnyOrder(paths);
  }

  private List<String> instants() {
    return HudiReader.metaClient(folder).getCommitsTimeline().getInstants().stream()
        .map(HoodieInstant::requestedTime)
        .toList();
  }

  private void createFiles(String... paths) throws IOException {
    for (String path : paths) {
      Files.createDirectories(folder.resolve(path).getParent());
      Files.writeString(folder.resolve(path), path);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void followsAPartitionedSource(int version) {
    driver(version).sync(1, IN_FOLDERS);
    assertReads();
    assertThat(HudiReader.columns(folder)).containsExactly("id", "part");
    driver(version).sync(2, IN_FOLDERS, A, B);
    assertReads(A, B);
    driver(version).sync(3, IN_FOLDERS, A, C);
    assertReads(A, C);
    driver(version).sync(4, IN_FOLDERS);
    assertReads();

    var config = HudiReader.metaClient(folder).getTableConfig();
    assertThat(config.getTableVersion().versionCode()).isEqualTo(version);
    assertThat(config.getPartitionFields().get()).containsExactly("part");
    assertThat(config.getUrlEncodePartitioning()).isEqualTo("true");
    assertThat(driver(version).read().cursor()).contains(FakeSource.cursor(4));
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void isUnpartitionedWhereFoldersDoNotFit(int version) {
    String[] paths = {"data/" + A, "data/ts_day=2024-01-01/x.parquet", "root.parquet"};
    driver(version).sync(1, IN_FILES, paths);
    assertReads(paths);
    driver(version).sync(2, IN_FILES, paths[1], "data/" + C);
    assertReads(paths[1], "data/" + C);
    assertThat(HudiReader.metaClient(folder).getTableConfig().isTablePartitioned()).isFalse();
  }

  @Test
  void findsNothingInAFolderOfDeadFiles() throws IOException {
    createFiles(A, B, "part=dead/9.parquet");
    driver(6).sync(1, IN_FOLDERS, A, B);
    driver(6).sync(2, IN_FOLDERS, A);
    assertThat(Stream.of("part=a", "part=New York", "part=dead"))
        .map(partition -> HudiReader.namesIn(folder, partition).size())
        .containsExactly(1, 0, 0);
  }

  @Test
  void aFilterThatGoesStraightToTheFolderOfNullsMeetsAMissingFile() {
    String nulls = "part=__HIVE_DEFAULT_PARTITION__";
    MirrorDriver driver = driver(6);
    DataFile file =
        new DataFile(
            driver.root().child(nulls + "/1.parquet"),
            100,
            0,
            Partition.of(List.of(FakeSource.PART), List.of(Optional.empty())),
            null,
            () -> new FileMetrics(5, Map.of()));
    driver.sync(SyncMode.INCREMENTAL, 1, IN_FOLDERS, List.of(driver.withFooter(file)));

    assertReads(nulls + "/1.parquet");
    assertThat(HudiReader.namesIn(folder, nulls)).contains(NullPartitions.MISSING_FILE);
  }

  @Test
  void changesItsPartitioningAndItsTableVersion() {
    driver(6).sync(1, IN_FILES, A);
    assertThat(HudiReader.metaClient(folder).getTableConfig().isTablePartitioned()).isTrue();
    driver(6).sync(2, IN_FILES, A, "elsewhere/4.parquet");
    assertReads(A, "elsewhere/4.parquet");
    driver(9).sync(3, IN_FOLDERS, A, B);
    assertReads(A, B);
    driver(6).sync(4, IN_FOLDERS, B);
    assertReads(B);
    assertThat(instants()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void bringsBackAReplacedFile(int version) {
    MirrorDriver driver = driver(version);
    driver.sync(1, IN_FOLDERS, A, B);
    driver.sync(2, IN_FOLDERS, B);
    driver.sync(3, IN_FOLDERS, A);
    assertReads(A);
    driver(version).sync(4, IN_FOLDERS, A, B);
    assertReads(A, B);
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void travelsInTimeWithinItsRetentionAndStaysBounded(int version) {
    MirrorDriver driver = driver(version);
    List<String> times = new ArrayList<>();
    List<Integer> sizes = new ArrayList<>();
    for (int commit = 0; commit <= 44; commit++) {
      driver.sync(commit, IN_FOLDERS, B, "part=a/" + commit + ".parquet");
      times.add(instants().get(instants().size() - 1));
      sizes.add(Folders.contents(folder).size());
    }
    assertThat(sizes.get(44)).isEqualTo(sizes.get(22));
    for (int commit = 42; commit <= 44; commit++) {
      assertThat(HudiReader.filesAsOf(folder, times.get(commit)))
          .containsExactly(B, "part=a/" + commit + ".parquet");
    }
    assertThatThrownBy(() -> HudiReader.filesAsOf(folder, times.get(30)))
        .hasMessageContaining("Cleaner cleaned up the timestamp");
  }

  @Test
  void aQueryThatBeganEarlierReadsItsOwnVersion() {
    driver(6).sync(1, IN_FOLDERS, A);
    HudiReader reader = HudiReader.open(folder);
    reader.getLatestCompletedInstant();
    driver(6).sync(2, IN_FOLDERS, B);
    assertThat(reader.files()).containsExactly(A);
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void recordsStatisticsInBaseFilesAndLogs(int version) {
    driverWithBounds(version).sync(1, IN_FOLDERS, A);
    driverWithBounds(version).sync(2, IN_FOLDERS, A, B);
    for (String path : List.of(A, B)) {
      HoodieMetadataColumnStats id =
          HudiReader.statistics(folder, TableLayout.folderOf(path), TableLayout.nameOf(path), "id")
              .orElseThrow();
      assertThat(id.getMinValue()).isEqualTo(new LongWrapper(1L));
      assertThat(id.getMaxValue()).isEqualTo(new LongWrapper(9L));
      assertThat(List.of(id.getValueCount(), id.getNullCount())).containsExactly(5L, 0L);
    }
  }

  @Test
  void givesNoStatisticsToFilesThatShareAName() {
    driverWithBounds(6).sync(1, IN_FOLDERS, A, B);
    driverWithBounds(6).sync(2, IN_FOLDERS, A, B, "part=b/1.parquet");
    assertThat(HudiReader.statistics(folder, "part=a", "1.parquet", "id")).isEmpty();
    assertThat(HudiReader.statistics(folder, "part=b", "1.parquet", "id")).isEmpty();
    assertThat(HudiReader.statistics(folder, "part=New York", "2.parquet", "id")).isPresent();
  }

  @ParameterizedTest
  @CsvSource({"6, ''", "9, ''", "6, data/", "9, data/", "6, Xq/", "9, Xq/"})
  void hudisCleanerAndRollbackDeleteNoSourceFile(int version, String prefix) throws IOException {
    boolean isPartitioned = !prefix.equals("data/");
    TableDefinition definition = isPartitioned ? IN_FOLDERS : IN_FILES;
    createFiles(prefix + A, prefix + B, prefix + C);
    Set<String> sourceFiles = Folders.contents(folder).keySet();
    driver(version).sync(1, definition, prefix + A, prefix + B);
    driver(version).sync(2, definition, prefix + B);
    driver(version).sync(3, definition, prefix + B, prefix + C);
    String last = instants().get(2);

    try (var client =
        HudiWriter.client(
            folder,
            version,
            "hoodie.metadata.enable=true",
            "hoodie.populate.meta.fields=false",
            "hoodie.datasource.write.recordkey.field=id",
            "hoodie.datasource.write.partitionpath.field=" + (isPartitioned ? "part" : ""),
            "hoodie.clean.policy=KEEP_LATEST_FILE_VERSIONS",
            "hoodie.clean.fileversions.retained=1")) {
      client.clean();
      assertThat(client.rollback(last)).isTrue();
    }
    assertThat(Folders.contents(folder).keySet()).containsAll(sourceFiles);

    driver(version).sync(3, definition, prefix + B, prefix + C);
    assertReads(prefix + B, prefix + C);
  }

  @Test
  void carriesOnAfterACatalogRewritesItsProperties() throws IOException {
    driver(6).sync(1, IN_FOLDERS, A);
    Path properties = folder.resolve(".hoodie/hoodie.properties");
    Files.writeString(
        properties,
        Files.readString(properties).replaceAll("(xtable|hoodie.table.index).*\\n", "")
            + "hoodie.table.create.schema=theirs\n");

    driver(6).sync(2, IN_FOLDERS, A, B);
    assertThat(instants()).hasSize(2);
    assertThat(properties).content().contains("xtable.mirror", "index.defs.path", "theirs");
  }

  @Test
  void doesNotBuildOnAForeignCommit() throws IOException {
    MirrorDriver driver = driver(6);
    driver.sync(1, IN_FOLDERS, A);
    String later = Long.toString(Long.parseLong(instants().get(0).substring(0, 4)) + 1);
    Files.writeString(folder.resolve(".hoodie/" + later + "0101000000000.commit"), "{}");
    assertThrowsHold("FOREIGN_COMMIT", driver::read)
        .hasMessageContaining("Something else committed");

    driver.sync(SyncMode.FULL, 2, IN_FOLDERS, driver.files(List.of(B)));
    driver.sync(3, IN_FOLDERS, A, B);
    assertReads(A, B);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ".*files-0000.*hfile",
        ".*files-0000.*log.*",
        "\\d+\\.commit",
        "\\d+\\.replacecommit",
        "hoodie.properties",
        "metadata/.hoodie/hoodie.properties"
      })
  void aFullSyncRepairsDamage(String pattern) throws IOException {
    driver(6).sync(1, IN_FOLDERS, A);
    driver(6).sync(2, IN_FOLDERS, B);
    Path metadata = folder.resolve(".hoodie");
    List<String> victims =
        Folders.contents(metadata).keySet().stream().filter(path -> path.matches(pattern)).toList();
    assertThat(victims).hasSize(1);
    Files.writeString(metadata.resolve(victims.get(0)), "{ damaged");

    MirrorDriver driver = driver(6);
    driver.sync(SyncMode.FULL, 2, IN_FOLDERS, driver.files(List.of(B)));
    assertReads(B);
  }

  @Test
  void leavesARealTableAlone() {
    try (HudiWriter writer = new HudiWriter(folder, 6, HoodieTableType.COPY_ON_WRITE)) {
      writer.upsert("a", 1);
    }
    Map<String, UUID> before = Folders.contents(folder);
    assertThrowsHold("FOREIGN_TABLE", () -> driver(6).target().read(SyncMode.FULL))
        .hasMessageContaining("not a mirror");
    assertThrowsHold("FOREIGN_TABLE", () -> driver(6).target().remove())
        .hasMessageContaining("not a mirror");
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @Test
  void takesOverFromApacheXTable() throws IOException {
    createFiles(".hoodie/metadata/files/files-0000-0_0-0-0_00000000000000010.hfile");
    Files.writeString(
        folder.resolve(".hoodie/hoodie.properties"),
        "hoodie.table.name=theirs\nhoodie.table.version=6\n");
    Files.createFile(folder.resolve(".hoodie/20240101000000000.replacecommit.inflight"));
    Files.writeString(
        folder.resolve(".hoodie/20240101000000000.replacecommit"),
        """
        {"extraMetadata": {"XTABLE_METADATA": "{}"},
         "partitionToReplaceFileIds": {"part=a": ["1.parquet"]}}
        """);
    assertThat(driver(6).read().cursor()).isEmpty();

    driver(6).sync(1, IN_FOLDERS, A);
    assertReads(A);
    assertThat(HudiReader.metaClient(folder).getTableConfig().getTableName()).isEqualTo("theirs");
    assertThat(Folders.contents(folder).keySet())
        .noneMatch(path -> path.contains("20240101") || path.contains("00000000000000010"));
  }

  @Test
  void aCheckWritesNothingAndRemovalLeavesTheSource() throws IOException {
    createFiles(A);
    Map<String, UUID> before = Folders.contents(folder);
    MirrorDriver driver = driver(6);
    MirrorSnapshot absent = driver.read();
    absent.check(FakeSource.change(absent, 1, IN_FOLDERS, driver.files(List.of(A))));
    assertThat(folder.resolve(".hoodie")).doesNotExist();

    driver.sync(1, IN_FOLDERS, A);
    assertThat(
            FSUtils.getAllPartitionPaths(
                new HoodieLocalEngineContext(HudiReader.STORAGE),
                HudiReader.metaClient(folder),
                false))
        .as("what a reader without the metadata table finds")
        .containsExactlyInAnyOrder(".hoodie-guard", "part=a");
    assertThat(driver.target().remove()).isTrue();
    assertThat(driver.target().remove()).isFalse();
    assertThat(folder.resolve(".hoodie")).doesNotExist();
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  private List<String> guards() {
    return Folders.contents(folder).keySet().stream()
        .filter(path -> path.matches("(.*/)?\\.set-hoodie.*"))
        .map(TableLayout::folderOf)
        .toList();
  }

  @Test
  void guardsEachFolderForAsLongAsItListsAFileThere() {
    MirrorDriver driver = driver(6);
    driver.sync(1, IN_FOLDERS, A);
    driver.sync(2, IN_FOLDERS, B);
    assertThat(guards()).containsExactlyInAnyOrder("part=a", "part=New York");

    for (int version = 3; version <= 12; version++) {
      driver.sync(version, IN_FOLDERS, B);
    }
    assertThat(guards()).containsExactly("part=New York");
    assertThat(folder.resolve("part=a")).isEmptyDirectory();

    driver.sync(13, IN_FOLDERS, A, B);
    assertThat(guards()).containsExactlyInAnyOrder("part=a", "part=New York");
  }

  /** Trino's Hudi connector opens the files of this view. */
  @ParameterizedTest
  @CsvSource({"6, ''", "9, ''", "6, part=a", "9, part=a"})
  void aListingOfFoldersMeetsAGuardAndNoDataFile(int tableVersion, String partition) {
    if (partition.isEmpty()) {
      driver(tableVersion).sync(1, IN_FILES, "data/" + A);
    } else {
      driver(tableVersion).sync(1, IN_FOLDERS, "part=a/00000_0_1.parquet");
    }
    assertThat(HudiReader.filesInFolder(folder, partition))
        .singleElement()
        .asString()
        .startsWith(".set-hoodie.metadata.enable-to-true");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMirrorThatRecordsNoSizesGetsItsGuardsAndIsRepaired(boolean isCut) throws IOException {
    driver(6).sync(1, IN_FOLDERS, A);
    driver(6).sync(2, IN_FOLDERS, A, B);
    for (String path : Folders.contents(folder).keySet()) {
      Path file = folder.resolve(path);
      if (path.startsWith("part=")) {
        Files.delete(file);
      } else if (path.matches(".hoodie/\\d+.commit")) {
        Files.writeString(file, Files.readString(file).replace("sizes", "unknown"));
      } else if (isCut && path.matches(".*files-0000.*log.*")) {
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100));
      }
    }

    driver(6).sync(3, IN_FOLDERS, A, B);

    assertReads(A, B);
    assertThat(guards()).containsExactlyInAnyOrder("part=a", "part=New York");
    assertThat(instants()).hasSize(isCut ? 1 : 3);
  }

  @Test
  void removalEmptiesAFolderWhoseDropLeftOnlyGuards() {
    driver(6).sync(1, IN_FOLDERS, A, B);
    Folders.delete(folder.resolve(".hoodie"));

    driver(6).target().remove();

    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aWarmSyncMakesAFixedNumberOfCalls() {
    MirrorDriver driver = new MirrorDriver(Engines.spec(CountingFileSystem.pathOf(folder)));
    driver.sync(1, IN_FOLDERS, A);
    driver.read();
    CountingFileSystem.takeCalls();

    driver.sync(1, IN_FOLDERS, A);
    assertThat(CountingFileSystem.takeCalls()).containsExactly("list " + folder.resolve(".hoodie"));

    driver.sync(2, IN_FOLDERS, A, "part=a/2.parquet");
    assertThat(CountingFileSystem.takeCalls().stream().map(call -> call.split(" ", 2)[0]))
        .containsExactlyInAnyOrder(
            "list create rename list create create create rename rename rename list"
                .split(" ", -1));
  }
}
