package org.apache.xtable.engine.format.hudi;

import static org.apache.xtable.engine.format.hudi.FakeSource.IN_FILES;
import static org.apache.xtable.engine.format.hudi.FakeSource.IN_FOLDERS;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.FileGroup;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.memory.TooLargeException;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables whose lists of files are far larger than the memory that a sync may use. */
class LargeHudiTablesTest {
  private static final int FILES = 6_000;
  private static final long BUDGET = 100_000;

  @TempDir Path folder;

  private static List<String> paths(String prefix, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(i -> prefix + "part=p" + i % 40 + "/" + new UUID(i, 0) + ".parquet")
        .toList();
  }

  /** Each sync ends as the engine's do, which closes what has spilled. */
  private static void sync(
      MirrorDriver driver, int version, TableDefinition definition, List<String> paths) {
    driver.memory().reset(BUDGET);
    driver.sync(SyncMode.INCREMENTAL, version, definition, driver.files(paths));
    driver.memory().reset(BUDGET);
  }

  @ParameterizedTest
  @CsvSource({"6, '', false", "9, data/, true"})
  void aMirrorSpillsThroughLogsCompactionsAndAnOverwrite(
      int version, String prefix, boolean skipsData) {
    TableDefinition definition = prefix.isEmpty() ? IN_FOLDERS : IN_FILES;
    TableSpec.Builder spec =
        Engines.spec(folder).hudiTableVersion(version).hudiDataSkipping(skipsData);
    MirrorDriver driver = new MirrorDriver(spec);
    for (int commit = 0; commit <= 14; commit++) {
      driver = commit % 5 == 4 ? new MirrorDriver(spec) : driver;
      sync(driver, commit, definition, paths(prefix, commit / 2, FILES + commit));
    }
    assertThat(new TreeSet<>(HudiReader.files(folder)))
        .isEqualTo(new TreeSet<>(paths(prefix, 7, FILES + 14)));

    List<String> others = paths(prefix, 2 * FILES, 3 * FILES);
    sync(driver, 15, definition, others);
    assertThat(new TreeSet<>(HudiReader.files(folder))).isEqualTo(new TreeSet<>(others));
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void aCompactionKeepsTheStatisticsOfListedFiles(int version) throws Exception {
    MirrorDriver driver =
        new MirrorDriver(
            Engines.spec(folder)
                .hudiTableVersion(version)
                .hudiDataSkipping(true)
                .retainedVersions(1));
    for (int commit = 0; commit <= 11; commit++) {
      sync(driver, commit, IN_FOLDERS, paths("", Math.min(commit, 1), 3 + commit));
    }

    for (int file = 0; file < 14; file++) {
      String[] path = paths("", file, file + 1).get(0).split("/", -1);
      assertThat(HudiReader.statistics(folder, path[0], path[1], "id").map(it -> it.getFileName()))
          .isEqualTo(file == 0 ? Optional.empty() : Optional.of(path[1]));
    }
  }

  @Test
  void aNewDriverNeedsOnlyTheFoldersThatACommitTouches() throws IOException {
    SyntheticTable table = SyntheticTable.of(TableFormat.DELTA, folder, "file:" + folder);
    table.create(3_000);
    TableSpec.Builder spec = Engines.spec(folder, TableFormat.HUDI);
    assertStatus(Engines.sync(Engines.open(spec)), SyncStatus.SYNCED);
    Path base;
    try (Stream<Path> files = Files.list(folder.resolve(".hoodie/metadata/files"))) {
      base = files.filter(file -> file.toString().endsWith(".hfile")).findAny().orElseThrow();
    }
    // The middle of the file lists other partitions, and a driver that read it would fail.
    byte[] whole = Files.readAllBytes(base);
    byte[] spoiled = whole.clone();
    Arrays.fill(spoiled, whole.length * 2 / 3, whole.length * 2 / 3 + 100, (byte) 0);
    Files.write(base, spoiled);

    table.append();
    table.replace(7);
    assertStatus(Engines.sync(Engines.open(spec)), SyncStatus.SYNCED);

    Files.write(base, whole);
    assertThat(HudiReader.files(folder)).hasSize(3_001);
  }

  @Test
  void aListThatOutgrewTheBudgetHalfwayIsReadAgainWhole() {
    List<String> paths =
        IntStream.range(0, 1_030).mapToObj(i -> "part=" + i + "/a.parquet").toList();
    new MirrorDriver(Engines.spec(folder)).sync(0, IN_FOLDERS, paths.toArray(String[]::new));
    MirrorDriver driver = new MirrorDriver(Engines.spec(folder));
    MirrorDescription mirror = driver.target().describe().orElseThrow();

    // The files fit without spilling, and the counts of their folders do not.
    driver.memory().reset(900_000);
    assertThatThrownBy(mirror::partitions).isInstanceOf(TooLargeException.class);
    driver.memory().reset(Long.MAX_VALUE);

    assertThat(mirror.partitions().size()).isEqualTo(paths.size());
  }

  @Test
  void aSourcesLargeCommitSpillsAndIsReadAgainWhenNeeded() throws IOException {
    ObjectNode json = Json.object();
    ArrayNode writes = json.putObject("partitionToWriteStats").putArray("p");
    for (int i = 0; i < 20_000; i++) {
      writes.addObject().put("path", "p/" + i + "_0-0-0_1.parquet").put("other", "x".repeat(200));
    }
    Files.writeString(folder.resolve("1.commit"), Json.write(json));
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    storage.memory().reset(BUDGET);
    CommitMetadata commit =
        new CommitMetadata(
            storage, storage, storage.require(storage.tableFolder().child("1.commit")));
    storage.memory().reset(BUDGET);

    assertThat(commit.filesOnHeap()).isZero();
    assertThat(commit.baseFiles().values().stream().map(SliceFile::name).distinct().count())
        .isEqualTo(20_000);
    assertThat(commit.baseFiles().get(FileGroup.of("p", "77")).name())
        .isEqualTo("77_0-0-0_1.parquet");
  }
}
