package org.apache.xtable.engine.lifecycle;

import static org.apache.xtable.engine.api.SyncStatus.FAILED;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.apache.xtable.engine.testing.Engines.assertHeld;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.apache.xtable.engine.testing.MirroredSource.FULL;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whose folder a mirror goes to, how that folder is reached, and what is left in it. */
class MirrorFolderTest {
  @TempDir Path temporary;

  private MirroredSource withRow(TableFormat target, String name, long id) {
    MirroredSource table = MirroredSource.create(target, temporary.resolve(name));
    table.source().append("a", id);
    return table;
  }

  private static SyncResult sync(MirroredTable table, SyncStatus expected) {
    return assertStatus(Engines.sync(table), expected);
  }

  private static List<Path> tree(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void anotherTablesFolderIsNoDataPath(TableFormat target) {
    MirroredSource owner = withRow(target, "a", 1);
    Path taken = owner.source().folder();
    MirroredTable intruder =
        Engines.open(withRow(target, "b", 2).spec().dataPath(taken.toString()));
    assertThat(assertHeld(Engines.sync(intruder), Holds.DATA_PATH_TAKEN).problem().orElseThrow())
        .contains("another table's folder");
    owner.sync(SYNCED);
    Map<String, UUID> before = Folders.contents(taken);

    for (SyncRequest request : List.of(SyncRequest.INCREMENTAL, FULL)) {
      SyncResult held = assertHeld(Engines.sync(intruder, request), Holds.DATA_PATH_TAKEN);
      assertThat(held.problem().orElseThrow()).contains("a mirror of the table at file:");
      assertThat(held.sourceVersion()).isEmpty();
    }

    assertThat(intruder.removeMirrors().get(0).status()).isEqualTo(RemovalResult.Status.FAILED);
    assertThat(Folders.contents(taken)).isEqualTo(before);
  }

  @ParameterizedTest
  @EnumSource(names = {"DELTA", "ICEBERG"})
  void aSharedDataPathPassesOnOnceItsTableIsDropped(TableFormat target) {
    String shared = temporary.resolve("mirrors").toString();
    MirroredSource first = withRow(target, "a", 1);
    MirroredTable second = Engines.open(withRow(target, "b", 2).spec().dataPath(shared));
    sync(Engines.open(first.spec().dataPath(shared)), SYNCED);
    assertHeld(Engines.sync(second), Holds.DATA_PATH_TAKEN);
    assertThat(TableReader.rows(target, shared)).containsExactly("1|a");

    Folders.delete(first.source().folder());
    sync(second, SYNCED);

    assertThat(TableReader.rows(target, shared)).containsExactly("2|a");
  }

  @Test
  void aCopiedTableTakesOverTheDataPathInsideIt() throws IOException {
    MirroredSource original = withRow(ICEBERG, "a", 1);
    sync(Engines.open(original.spec().dataPath(temporary.resolve("a/data").toString())), SYNCED);
    Path copy = temporary.resolve("b");
    for (Path path : tree(original.source().folder())) {
      Files.copy(path, copy.resolve(original.source().folder().relativize(path)));
    }
    String dataPath = copy.resolve("data").toString();

    sync(Engines.open(Engines.spec(copy, ICEBERG).dataPath(dataPath)), SYNCED);

    Folders.delete(original.source().folder());
    assertThat(TableReader.rows(ICEBERG, dataPath)).containsExactly("1|a");
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void aLinkAndTheRealPathAreOneTable(TableFormat target) throws IOException {
    Path link =
        Files.createSymbolicLink(
            temporary.resolve("link"), Files.createDirectory(temporary.resolve("real")));
    MirroredSource table = withRow(target, "link/orders", 1);
    MirroredTable byRealPath = Engines.open(Engines.spec(temporary.resolve("real/orders"), target));
    table.sync(SYNCED);
    sync(byRealPath, UP_TO_DATE);

    table.source().overwrite("a", 2);
    sync(byRealPath, SYNCED);
    table.sync(UP_TO_DATE);
    table.source().overwrite("a", 3);
    table.sync(SYNCED);

    Files.delete(link);
    assertThat(TableReader.rows(target, temporary.resolve("real/orders").toString()))
        .containsExactly("3|a");
  }

  @Test
  void aDriverFollowsALinkThatIsPointedElsewhere() throws IOException {
    Path link = temporary.resolve("current");
    MirroredTable byLink = Engines.open(Engines.spec(link, ICEBERG));

    for (MirroredSource table : List.of(withRow(ICEBERG, "a", 1), withRow(ICEBERG, "b", 2))) {
      Files.deleteIfExists(link);
      Files.createSymbolicLink(link, table.source().folder());
      sync(byLink, SYNCED);
      table.assertExact();
    }
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void aFirstSyncThatStopsAmongTheFilesLeavesNothing(TableFormat target) throws IOException {
    MirroredSource table = withRow(target, "a", 1);
    table.source().append("b", 2, 3);
    table.source().deleteRows(2);
    Set<Path> readable = Set.copyOf(tree(temporary));
    table.source().append("c", 4);
    for (Path file : tree(temporary)) {
      if (!readable.contains(file) && file.toString().matches(".*/part=c/[^.].*[.]parquet")) {
        Files.write(file, new byte[(int) Files.size(file)]);
      }
    }
    List<Path> before = tree(temporary);

    assertThat(Engines.sync(table.open()).status()).isIn(SyncStatus.FAILED, SyncStatus.HELD);

    assertThat(tree(temporary)).isEqualTo(before);
  }

  @Test
  void upkeepDeletesTheVectorsOfCommitsThatWereNeverMade() throws IOException {
    MirroredSource table = withRow(DELTA, "a", 1);
    table.source().append("b", 2, 3);
    table.source().deleteRows(2);
    MirroredTable driver = Engines.open(table.spec().retainedVersions(1));
    sync(driver, SYNCED);
    Path vectors = table.source().folder().resolve("xtableVectors");
    List<Path> live = tree(vectors);
    String name = "deletion_vector_00000000-%04x-8000-8000-000000000000.bin";
    Files.createFile(vectors.resolve(name.formatted(1)));
    Files.createFile(vectors.resolve("deletion_vector_" + UUID.randomUUID() + ".bin"));
    Path underWay = Files.createFile(vectors.resolve(name.formatted(11)));

    for (int version = 1; version <= 10; version++) {
      table.source().append("c", 10 + version);
      sync(driver, SYNCED);
    }

    assertThat(tree(vectors)).containsExactlyInAnyOrder(vectors, live.get(1), underWay);
    table.assertExact();
  }

  @Test
  void aPointerThatCannotBeWrittenFailsEverySyncUntilItCan() throws IOException {
    MirroredSource table = withRow(ICEBERG, "a", 1);
    MirroredTable driver = table.open();
    sync(driver, SYNCED);
    // Nobody can write a file where a folder with files has its name.
    Path hint = table.source().folder().resolve("metadata/version-hint.text");
    Files.delete(hint);
    Files.createDirectories(hint.resolve("obstacle"));
    table.source().append("a", 2);

    assertThat(sync(driver, FAILED).problem().orElseThrow()).contains("version-hint.text");
    table.sync(FAILED);

    Folders.delete(hint);
    assertThat(Engines.sync(driver).problem()).isEmpty();
    table.assertExact();
  }

  @Test
  void aCommitThatTookTheNameOfThePointersCopyHoldsTheMirror() throws IOException {
    MirroredSource table = withRow(ICEBERG, "a", 1);
    MirroredTable driver = table.open();
    sync(driver, SYNCED);
    Path pointer = table.source().folder().resolve("metadata");
    Files.copy(pointer.resolve("v1.metadata.json"), pointer.resolve("v2.metadata.json"));
    table.source().append("a", 2);

    assertThat(assertHeld(Engines.sync(driver), Holds.FOREIGN_COMMIT).problem().orElseThrow())
        .contains("Something else committed");

    assertStatus(Engines.sync(driver, FULL), SYNCED);
    table.assertExact();
  }
}
