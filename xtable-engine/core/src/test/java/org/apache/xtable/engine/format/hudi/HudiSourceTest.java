package org.apache.xtable.engine.format.hudi;

import static org.apache.hudi.common.model.HoodieTableType.COPY_ON_WRITE;
import static org.apache.hudi.common.model.HoodieTableType.MERGE_ON_READ;
import static org.apache.xtable.engine.model.ChangeKind.APPEND;
import static org.apache.xtable.engine.model.ChangeKind.OVERWRITE;
import static org.apache.xtable.engine.testing.Engines.assertThrowsHold;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.source.HudiSource;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.hold.Statements.Goal;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.CountingFileSystem;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that Hudi's own client writes, judged by the files that Hudi's own index returns. */
class HudiSourceTest {
  private static final String[] ARCHIVING = {
    "hoodie.keep.min.commits=2",
    "hoodie.keep.max.commits=3",
    "hoodie.clean.commits.retained=1",
    "hoodie.table.services.incremental.enabled=false"
  };

  @TempDir Path folder;
  private HudiWriter writer;
  private HudiSource source;

  /** What a mirror would hold by now. */
  private final List<String> followed = new ArrayList<>();

  private Position position;

  private void create(int version, HoodieTableType type, String... settings) {
    writer = new HudiWriter(folder, version, type, settings);
    source = open(Engines.spec(folder));
  }

  @AfterEach
  void closeWriter() {
    writer.close();
  }

  private static HudiSource open(TableSpec.Builder builder) {
    TableSpec spec = builder.build();
    Storage storage = new Storage(Engines.HADOOP, spec.basePath());
    return new HudiSource(
        new TableContext(spec, storage, storage.tableFolder(), storage.tableFolder()));
  }

  private SourceVersion head() {
    return source.head(SyncRequest.INCREMENTAL).orElseThrow();
  }

  private String pathOf(Location file) {
    return file.relativeTo(new Location("file:" + folder)).orElseThrow();
  }

  private List<String> filesOf(SourceVersion version) {
    List<String> files = new ArrayList<>();
    version.forEachFile(file -> files.add(pathOf(file.location())));
    return files.stream().sorted().toList();
  }

  private void startFollowing() {
    followed.clear();
    followed.addAll(filesOf(head()));
    position = head().position();
    assertThat(followed).isEqualTo(HudiReader.files(folder));
  }

  /** Replays the commits since the last time, and returns their kinds. */
  private List<ChangeKind> follow() {
    List<SourceCommit> commits = head().commitsSince(position).orElseThrow();
    for (SourceCommit commit : commits) {
      commit.replay(
          new FileChangeSink() {
            @Override
            public void add(DataFile file) {
              followed.add(pathOf(file.location()));
            }

            @Override
            public void changeDeletes(DataFile file) {
              throw new AssertionError("Hudi has no row deletes");
            }

            @Override
            public void remove(RemovedFile file) {
              assertThat(followed.remove(pathOf(file.location()))).isTrue();
            }
          });
      position = commit.version().position();
    }
    assertThat(position).isEqualTo(head().position());
    assertThat(followed)
        .containsExactlyInAnyOrderElementsOf(HudiReader.files(folder))
        .containsExactlyInAnyOrderElementsOf(filesOf(head()));
    return commits.stream().map(SourceCommit::kind).toList();
  }

  private void assertHeldForLogs() {
    assertThrowsHold("HUDI_LOG_FILES", () -> filesOf(head()))
        .hasMessageContainingAll("log files", "readOptimized");
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 8, 9})
  void followsInsertsUpdatesAndOverwrites(int version) {
    create(version, COPY_ON_WRITE);
    assertThat(source.head(SyncRequest.INCREMENTAL)).isEmpty();
    writer.upsert("a", 1, 2);
    startFollowing();
    assertThat(follow()).isEmpty();

    writer.upsert("b", 3);
    writer.upsert("a", 1);
    writer.overwrite("a", 4);
    assertThat(follow()).containsExactly(APPEND, OVERWRITE, OVERWRITE);
  }

  @Test
  void describesColumnsPartitionsAndStatistics() {
    create(9, COPY_ON_WRITE);
    writer.upsert("New York", 5, 7);
    TableDefinition definition = head().definition();
    PartitionField part = PartitionField.identity(ColumnPath.of("part"));
    assertThat(definition.schema().fields())
        .extracting(Field::name)
        .startsWith("_hoodie_commit_time")
        .endsWith("_hoodie_file_name", "id", "part");
    assertThat(definition.partitioning()).containsExactly(part);

    List<DataFile> files = new ArrayList<>();
    head().forEachFile(files::add);
    assertThat(files).hasSize(1);
    assertThat(files.get(0).partition().value(part)).contains(Value.ofString("New York"));
    assertThat(files.get(0).metrics().recordCount()).isEqualTo(2);
    ColumnStatistics id = files.get(0).metrics().columns().get(ColumnPath.of("id"));
    assertThat(List.of(id.lower().orElseThrow(), id.upper().orElseThrow()))
        .containsExactly(Value.ofLong(5), Value.ofLong(7));
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void picksUpACommitThatFinishesLate(int version) {
    create(version, COPY_ON_WRITE, "hoodie.clean.failed.writes.policy=LAZY");
    writer.upsert("a", 1);
    HudiWriter.Pending slow = writer.start("b", 2);
    writer.upsert("c", 3);
    startFollowing();
    assertThat(followed).hasSize(2);

    writer.finish(slow);
    assertThat(follow()).containsExactly(APPEND);
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void resumesPastAFailedWriteButNotPastARollback(int version) {
    create(version, COPY_ON_WRITE);
    writer.upsert("a", 1);
    startFollowing();
    writer.start("a", 1, 2);
    assertThat(follow()).isEmpty();
    String regretted = writer.upsert("a", 1);
    assertThat(follow()).containsExactly(OVERWRITE);

    writer.client().rollback(regretted);
    writer.upsert("b", 3);
    assertThat(head().commitsSince(position)).isEmpty();
    assertThat(source.stillExists(position)).isTrue();
    startFollowing();
  }

  @Test
  void leavesOutAFileThatNoCommitNames() throws IOException {
    create(6, COPY_ON_WRITE);
    String instant = writer.upsert("a", 1);
    List<String> committed = HudiReader.files(folder);
    Files.copy(
        folder.resolve(committed.get(0)),
        folder.resolve("a/stray-0_1-2-3_" + instant + ".parquet"));
    assertThat(filesOf(head())).isEqualTo(committed);
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void readsFilesOfArchivedCommits(int version) {
    create(version, COPY_ON_WRITE, ARCHIVING);
    writer.upsert("a", 1);
    startFollowing();
    Position first = position;
    for (String part : List.of("b", "c", "d", "e")) {
      writer.upsert(part, part.charAt(0));
    }
    follow();
    writer.client().archive();
    assertThat(head().commitsSince(first)).isEmpty();
    assertThat(source.stillExists(first)).isTrue();

    writer.upsert("a", 1);
    writer.overwrite("b", 2);
    assertThat(follow()).containsExactly(OVERWRITE, OVERWRITE);
  }

  /** Returns the instant of partition a's one file, which is archived. */
  private String archiveFirstCommit(int version, boolean hasMetadataTable) {
    create(
        version,
        COPY_ON_WRITE,
        Stream.concat(
                Stream.of(ARCHIVING),
                Stream.of(
                    "hoodie.metadata.enable=" + hasMetadataTable,
                    "hoodie.metadata.index.column.stats.enable=false",
                    "hoodie.metadata.compact.max.delta.commits=3"))
            .toArray(String[]::new));
    String first = writer.upsert("a", 1);
    LongStream.range(2, 6).forEach(id -> writer.upsert("part" + id, id));
    writer.client().archive();
    assertThat(HudiReader.metaClient(folder).getActiveTimeline().isBeforeTimelineStarts(first))
        .isTrue();
    return first;
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void takesArchivedFilesFromTheMetadataTable(int version) throws IOException {
    String first = archiveFirstCommit(version, true);
    String good = HudiReader.files(folder).get(0);
    Files.copy(folder.resolve(good), folder.resolve("a/stray-0_1-2-3_" + first + ".parquet"));
    Files.writeString(folder.resolve(good.replaceFirst("_[^_]*_", "_9-9-9_")), "PAR1");

    startFollowing();
    assertThat(followed).hasSize(5).contains(good);
    writer.overwrite("a", 6);
    assertThat(follow()).containsExactly(OVERWRITE);

    // The deletion of the replaced file is in a log, and no commit tells of it any longer.
    writer.upsert("part7", 7);
    writer.client().clean();
    assertThat(folder.resolve(good)).doesNotExist();
    deleteReplaceCommits();
    assertThat(filesOf(head())).hasSize(5).noneMatch(file -> file.startsWith("a/"));
  }

  private void deleteReplaceCommits() {
    Folders.contents(folder).keySet().stream()
        .filter(file -> file.contains(".replacecommit"))
        .forEach(file -> Folders.delete(folder.resolve(file)));
  }

  @Test
  void takesArchivedFilesFromTheFoldersWhenThereIsNoMetadataTable() throws IOException {
    String first = archiveFirstCommit(6, false);
    String good = HudiReader.files(folder).get(0);
    Files.copy(folder.resolve(good), folder.resolve("a/stray-0_1-2-3_" + first + ".parquet"));
    startFollowing();
    assertThat(followed).hasSize(6);

    Files.writeString(folder.resolve(good.replaceFirst("_[^_]*_", "_9-9-9_")), "PAR1");
    assertThat(filesOf(head())).as("the unfinished twin is left out").isEqualTo(followed);
    writer.overwrite("a", 6);
    assertThat(head().commitsSince(position)).as("files are compared").isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"6, false", "9, true"})
  void looksPastAPendingInstantThatArchivalLeft(int version, boolean hasMetadataTable)
      throws IOException {
    String first = archiveFirstCommit(version, hasMetadataTable);
    Path timeline = folder.resolve(version == 6 ? ".hoodie" : ".hoodie/timeline");
    Files.createFile(timeline.resolve(first + ".commit.requested"));

    startFollowing();
    assertThat(followed).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void leavesOutARunningWriteThatIsOlderThanEveryCommit(boolean hasArchive) throws IOException {
    create(6, COPY_ON_WRITE, "hoodie.clean.failed.writes.policy=LAZY");
    if (hasArchive) {
      Path archive = Files.createDirectories(folder.resolve(".hoodie/archived"));
      Files.createFile(archive.resolve(".commits_.archive.1_1-0-1"));
    }
    HudiWriter.Pending slow = writer.start("a", 1);
    writer.upsert("b", 2);
    followed.addAll(filesOf(head()));
    position = head().position();
    assertThat(followed).singleElement().asString().startsWith("b/");

    writer.upsert("c", 3);
    assertThat(head().commitsSince(position).orElseThrow()).hasSize(1);
    writer.finish(slow);
    assertThat(filesOf(head())).hasSize(3).isEqualTo(HudiReader.files(folder));
  }

  @Test
  void offersOlderVersionsOnlyUntilTheyAreCleaned() {
    create(
        6,
        COPY_ON_WRITE,
        "hoodie.clean.policy=KEEP_LATEST_FILE_VERSIONS",
        "hoodie.clean.fileversions.retained=1");
    writer.upsert("a", 1);
    startFollowing();
    writer.upsert("a", 1);
    assertThat(filesOf(head().previous().orElseThrow())).isEqualTo(followed);

    writer.client().clean();
    assertThat(head().previous()).isEmpty();
    assertThat(follow()).containsExactly(OVERWRITE);
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void holdsMergeOnReadFromALogUntilItsCompaction(int version) {
    create(version, MERGE_ON_READ);
    writer.upsert("a", 1, 2);
    startFollowing();
    writer.upsert("a", 1);
    assertHeldForLogs();
    assertThat(filesOf(head().previous().orElseThrow())).isEqualTo(followed);
    assertThat(
            filesOf(
                open(Engines.spec(folder).readOptimized(true))
                    .head(SyncRequest.INCREMENTAL)
                    .orElseThrow()))
        .isEqualTo(followed);

    String compaction = writer.scheduleCompaction();
    writer.upsert("a", 2);
    writer.compact(compaction);
    assertHeldForLogs();

    writer.compact(writer.scheduleCompaction());
    startFollowing();
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void findsLogsOfArchivedCommits(int version) {
    create(version, MERGE_ON_READ, ARCHIVING);
    writer.upsert("a", 1);
    String logged = writer.upsert("a", 1);
    LongStream.range(2, 6).forEach(id -> writer.upsert("part" + id, id));
    writer.client().archive();
    assertThat(HudiReader.metaClient(folder).getActiveTimeline().isBeforeTimelineStarts(logged))
        .isTrue();
    assertHeldForLogs();

    writer.compact(writer.scheduleCompaction());
    startFollowing();
  }

  @Test
  void passesOverRolledBackBlocksOfArchivedCommits() {
    create(6, MERGE_ON_READ);
    writer.upsert("a", 1);
    String regretted = writer.upsert("a", 1);
    writer.client().rollback(regretted);
    startFollowing();
    writer.upsert("b", 2);
    deleteInstantsUpTo(regretted);
    startFollowing();
  }

  private void deleteInstantsUpTo(String instant) {
    Folders.contents(folder.resolve(".hoodie")).keySet().stream()
        .map(folder.resolve(".hoodie")::resolve)
        .filter(file -> file.getFileName().toString().matches("\\d{17}.*"))
        .filter(file -> file.getFileName().toString().substring(0, 17).compareTo(instant) <= 0)
        .forEach(Folders::delete);
  }

  @Test
  void noticesATableThatWasCreatedAgain() {
    create(9, COPY_ON_WRITE);
    writer.upsert("a", 1);
    startFollowing();
    writer.close();
    Folders.delete(folder);
    assertThat(source.stillExists(position)).isFalse();

    writer = new HudiWriter(folder, 9, COPY_ON_WRITE);
    writer.upsert("a", 1);
    assertThat(source.stillExists(position)).isFalse();
    assertThat(head().commitsSince(position)).isEmpty();
  }

  private Statements statements(String... name) {
    head();
    return source.statements(SyncRequest.INCREMENTAL.withCatalogName(List.of(name))).orElseThrow();
  }

  @Test
  void advisesNoRewriteThatAnOlderReleaseWouldGetWrong() throws IOException {
    create(6, COPY_ON_WRITE);
    writer.upsert("a", 1);
    assertThat(statements().rewriteFiles(Goal.PRESENT_SCHEMA))
        .singleElement()
        .asString()
        .contains("run_clustering", "hoodie.write.table.version=6");

    assertThat(statements().rewriteFiles(Goal.THREE_LEVEL_LISTS)).isEmpty();
    assertThat(statements().adviceOn(Goal.THREE_LEVEL_LISTS).orElseThrow())
        .contains("Hudi 1.1")
        .doesNotContain("write-old-list-structure");

    Files.createFile(
        Files.createDirectories(folder.resolve(".hoodie/.schema")).resolve("1.schemacommit"));
    assertThat(statements().rewriteFiles(Goal.PRESENT_SCHEMA)).isEmpty();
  }

  @Test
  void advisesNoClusteringOfBuckets() throws IOException {
    create(6, COPY_ON_WRITE);
    String instant = writer.upsert("a", 1);
    assertThat(statements("spark_catalog", "shop", "orders").rewriteFiles(Goal.PRESENT_SCHEMA))
        .singleElement()
        .asString()
        .contains("table => 'shop.orders'");

    // A bucket's number takes the place of the first eight digits of a file group's id.
    Path commit = folder.resolve(".hoodie/" + instant + ".commit");
    Files.writeString(commit, Files.readString(commit).replaceAll("a/\\w{8}-", "a/00000003-"));
    source = open(Engines.spec(folder));
    assertThat(statements().rewriteFiles(Goal.PRESENT_SCHEMA)).isEmpty();
  }

  @Test
  void findsNothingNewInTwoCalls() {
    create(9, COPY_ON_WRITE);
    writer.upsert("a", 1);
    source = open(Engines.spec(CountingFileSystem.pathOf(folder)));
    Position first = head().position();
    CountingFileSystem.takeCalls();

    assertThat(head().position()).isEqualTo(first);
    assertThat(CountingFileSystem.takeCalls())
        .containsExactly(
            "open " + folder.resolve(".hoodie/hoodie.properties"),
            "list " + folder.resolve(".hoodie/timeline"));
  }

  @ParameterizedTest
  @CsvSource({
    "hoodie.table.version=5, HUDI_OLD_VERSION, table version 5",
    "hoodie.table.version=10, HUDI_UNKNOWN_VERSION, table version 10",
    "hoodie.table.base.file.format=LANCE, NOT_PARQUET, LANCE data files",
    "hoodie.table.format=iceberg, HUDI_PLUGGABLE_FORMAT, pluggable format",
    "xtable.mirror=true, SOURCE_IS_MIRROR, is itself a mirror"
  })
  void holdsWhatItDoesNotKnow(String property, String code, String message) throws IOException {
    create(6, COPY_ON_WRITE);
    Path properties = folder.resolve(".hoodie/hoodie.properties");
    Files.writeString(properties, Files.readString(properties) + property + "\n");
    assertThrowsHold(code, this::head).hasMessageContaining(message);
  }
}
