package org.apache.xtable.engine.lifecycle;

import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.HudiWriter;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.SimulatedStore;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Moves the mirrors that the last release with cursor format 1 wrote into their source's shelter.
 */
class StoredMirrorMoveTest {
  private static final Path ARCHIVE =
      Path.of("../../integration-tests/src/test/stored-mirrors/ccbd606.zip");

  @TempDir Path folder;
  private Map<String, UUID> ofSource;

  @BeforeEach
  void unpack() throws IOException {
    try (FileSystem archive = FileSystems.newFileSystem(ARCHIVE)) {
      Path table = archive.getPath("/hudi_upserted");
      for (Path file : filesBelow(table)) {
        Path copy = folder.resolve(table.relativize(file).toString());
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
    HudiWriter.escapePartitions(folder);
    ofSource = Folders.contents(folder);
    ofSource.keySet().removeIf(name -> !name.matches("(\\.hoodie|part=).*"));
  }

  @Test
  void theFirstSyncMovesThem() {
    for (SyncResult result : Engines.open(spec()).sync(SyncRequest.INCREMENTAL)) {
      assertThat(Engines.assertStatus(result, SyncStatus.SYNCED).problem().orElseThrow())
          .contains("now lies in " + result.location());
    }
    assertMoved();
  }

  /** A driver that dies as it deletes a folder leaves that folder's first or last files. */
  @ParameterizedTest
  @CsvSource({
    "RENAME, .hoodie/xtable/_delta_log/.*, false",
    "RENAME, .hoodie/xtable/metadata/.*, false",
    "DELETE, _delta_log, false",
    "DELETE, _delta_log, true",
    "DELETE, metadata/v2.*, false",
    "DELETE, metadata, false",
    "DELETE, _iceberg, false",
    "DELETE, _iceberg, true"
  })
  void theNextDriverFinishesAMoveThatWasCutShort(
      StoreCall.Verb verb, String path, boolean losesFirst) {
    AtomicBoolean isDead = new AtomicBoolean();
    StoreCall.Hook dies =
        call -> {
          if (call.verb() == verb
              && folder.relativize(call.path()).toString().matches(path)
              && !isDead.getAndSet(true)
              && Files.isDirectory(call.path())) {
            deleteMost(call.path(), losesFirst);
          }
          if (isDead.get()) {
            throw new IOException("The driver is dead");
          }
        };
    Engines.open(spec(), SimulatedStore.reopenable(StoreKind.HDFS, dies))
        .sync(SyncRequest.INCREMENTAL);
    assertThat(isDead).isTrue();

    assertThat(Engines.open(spec()).sync(SyncRequest.INCREMENTAL))
        .extracting(SyncResult::status)
        .isSubsetOf(SyncStatus.SYNCED, SyncStatus.UP_TO_DATE);
    assertMoved();
  }

  private static void deleteMost(Path tree, boolean losesFirst) throws IOException {
    List<Path> files = filesBelow(tree);
    for (Path file :
        losesFirst ? files.subList(0, files.size() - 1) : files.subList(1, files.size())) {
      Files.delete(file);
    }
  }

  private static List<Path> filesBelow(Path tree) throws IOException {
    try (Stream<Path> files = Files.walk(tree)) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  private void assertMoved() {
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder(".hoodie", "part=p0", "part=p1");
    assertThat(Folders.contents(folder)).containsAllEntriesOf(ofSource);
    String shelter = folder.resolve(".hoodie/xtable").toString();
    assertThat(TableReader.rows(ICEBERG, shelter)).containsExactly("11|p1", "12|p1", "2|p0");
    assertThat(
            TableReader.rows(
                TableReader.delta(shelter), row -> "" + row.getInt(row.getSchema().indexOf("id"))))
        .containsExactly("11", "12", "2");
  }

  private TableSpec.Builder spec() {
    return Engines.spec(folder, DELTA, ICEBERG);
  }
}
