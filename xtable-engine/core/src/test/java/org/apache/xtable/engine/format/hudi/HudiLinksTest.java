package org.apache.xtable.engine.format.hudi;

import static org.apache.xtable.engine.format.hudi.FakeSource.IN_FILES;
import static org.apache.xtable.engine.format.hudi.FakeSource.IN_FOLDERS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that Hudi would not find under their own paths, as Hudi's own file index lists them. */
class HudiLinksTest {
  private static final String PLAIN = "part=a/1.parquet";
  private static final String PREFIXED = "X_q/part=a/2.parquet";
  private static final String UNMARKED = "part=b/000000_0";

  @TempDir Path folder;

  private MirrorDriver driver(int tableVersion) {
    return new MirrorDriver(Engines.spec(folder).hudiTableVersion(tableVersion));
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 9})
  void linksComeAndGoBesidePlainFiles(int version) {
    driver(version).sync(1, IN_FOLDERS, PLAIN);
    driver(version).sync(2, IN_FOLDERS, PLAIN, PREFIXED);
    driver(version).sync(3, IN_FOLDERS, PLAIN, PREFIXED, UNMARKED);
    assertThat(HudiReader.namesIn(folder, "part=a"))
        .containsExactlyInAnyOrder("1.parquet", "2.parquet");
    assertThat(folder.resolve("part=b")).isNotEmptyDirectory();

    driver(version).sync(4, IN_FOLDERS, UNMARKED);
    assertThat(HudiReader.files(folder)).containsExactly(UNMARKED);
    List<HoodieInstant> commits = HudiReader.metaClient(folder).getCommitsTimeline().getInstants();
    assertThat(HudiReader.filesAsOf(folder, commits.get(2).requestedTime()))
        .containsExactlyInAnyOrder(PLAIN, PREFIXED, UNMARKED);
  }

  @Test
  void aPartitionKeepsItsFolderOnlyWhileItListsALink() throws IOException {
    MirrorDriver driver =
        new MirrorDriver(Engines.spec(folder).hudiTableVersion(9).retainedVersions(1));
    driver.sync(1, IN_FOLDERS, PREFIXED, UNMARKED);
    for (int version = 2; version <= 13; version++) {
      driver.sync(version, IN_FOLDERS, UNMARKED);
    }
    assertThat(folder.resolve("part=a")).isEmptyDirectory();

    Files.move(folder.resolve("part=b"), folder.resolve("lost"));
    List<String> faults = new ArrayList<>();
    driver.read().contents().forEachFault(faults::add);
    assertThat(faults).singleElement().asString().contains("part=b", "is missing");
  }

  @Test
  void aTableThatWasMovedGetsNewLinks() throws IOException {
    Path before = Files.createDirectory(folder.resolve("before"));
    Path after = folder.resolve("after");
    new MirrorDriver(Engines.spec(before)).sync(1, IN_FILES, UNMARKED);
    Files.move(before, after);
    MirrorDriver driver = new MirrorDriver(Engines.spec(after));
    assertThat(driver.read().cursor()).contains(FakeSource.cursor(1).asOutdated());

    driver.sync(SyncMode.INCREMENTAL, 2, IN_FILES, driver.files(List.of(UNMARKED)));

    assertThat(HudiReader.files(after)).containsExactly(UNMARKED);
  }

  @Test
  void aTableWithoutLinksMayMove() throws IOException {
    Path before = Files.createDirectory(folder.resolve("before"));
    new MirrorDriver(Engines.spec(before)).sync(1, IN_FOLDERS, PLAIN);
    Path after = Files.move(before, folder.resolve("after"));

    assertThat(new MirrorDriver(Engines.spec(after)).read().cursor().orElseThrow().toJson())
        .isEqualTo(FakeSource.cursor(1).toJson());
    assertThat(HudiReader.files(after)).containsExactly(PLAIN);
  }
}
