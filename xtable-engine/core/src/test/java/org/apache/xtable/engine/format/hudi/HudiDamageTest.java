package org.apache.xtable.engine.format.hudi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.Verification.Verdict;
import org.apache.xtable.engine.format.hudi.target.index.NullPartitions;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.SourceTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mirrors with a file that is cut, as a power cut leaves one. */
class HudiDamageTest {
  @TempDir Path folder;

  private SourceTable source;
  private MirroredTable table;

  /** Returns the files that readers of the mirror need, by their paths from the folder. */
  private List<String> mirror(int version) {
    source = SourceTable.create(TableFormat.DELTA, folder);
    table =
        Engines.open(
            Engines.spec(folder, TableFormat.HUDI).hudiTableVersion(version).retainedVersions(1));
    sync(() -> source.append("a", 1));
    sync(() -> source.append("b", 2));
    Set<String> earlierGeneration = Folders.contents(folder).keySet();
    sync(() -> source.addColumn("note"));
    sync(() -> source.overwrite("a", 3));
    sync(() -> source.append("b", 4));
    return Folders.contents(folder).keySet().stream()
        .filter(path -> path.startsWith(".hoodie/") && !path.contains(".xtable-commit"))
        .filter(
            path ->
                !(earlierGeneration.contains(path)
                    && path.matches(".hoodie/metadata/.*(?<!properties)")))
        .toList();
  }

  private void sync(Runnable write) {
    write.run();
    Engines.assertStatus(Engines.sync(table), SyncStatus.SYNCED);
  }

  private Verdict verdict() {
    return table.inspector(SyncRequest.INCREMENTAL).verify().get(0).verdict();
  }

  @ParameterizedTest
  @CsvSource({"6, 0.5", "9, 0"})
  void verifyNoticesEachCutFileAndAnOrdinarySyncMendsIt(
      int version, double share, @TempDir Path backup) throws IOException {
    List<String> files = mirror(version);
    assertThat(files).hasSizeGreaterThan(15).anyMatch(file -> file.endsWith(".clean"));
    Path metadata = folder.resolve(".hoodie");
    FileUtils.copyDirectory(metadata.toFile(), backup.toFile());

    for (String file : files) {
      assertThat(verdict()).as("before %s", file).isEqualTo(Verdict.EQUAL);
      byte[] whole = Files.readAllBytes(folder.resolve(file));
      Files.write(folder.resolve(file), Arrays.copyOf(whole, (int) (share * whole.length)));
      assertThat(verdict()).as(file).isEqualTo(Verdict.DIFFERENT);

      assertThat(Engines.sync(table).problem()).as(file).isEmpty();
      assertThat(verdict()).as("after %s", file).isEqualTo(Verdict.EQUAL);
      assertThat(HudiReader.rows(folder)).as(file).isEqualTo(source.rows());

      Folders.delete(metadata);
      FileUtils.copyDirectory(backup.toFile(), metadata.toFile());
    }
  }

  @Test
  void verifyNoticesACutEmptyFileAndAFullSyncMendsIt() throws IOException {
    mirror(6);
    sync(() -> source.append(null, 5));
    Files.writeString(
        folder.resolve("part=__HIVE_DEFAULT_PARTITION__/" + NullPartitions.EMPTY_FILE), "PAR1");
    assertThat(verdict()).isEqualTo(Verdict.DIFFERENT);

    Engines.sync(table, SyncRequest.INCREMENTAL.withMode(SyncMode.FULL));

    assertThat(verdict()).isEqualTo(Verdict.EQUAL);
    assertThat(HudiReader.rows(folder)).isEqualTo(source.rows());
  }
}
