package org.apache.xtable.engine.cost;

import static java.util.stream.Collectors.joining;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.testing.Engines.assertHeld;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.CountingFileSystem;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.RoundTrips;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The exact storage calls and round trips of each routine sync, which are its cost on an object
 * store. They are kept in {@code storage-calls/}, and must be the same at any size of table and
 * history.
 */
class StorageCallsTest {
  private static final int FEW_FILES = 10;

  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({
    "DELTA, ICEBERG",
    "DELTA, HUDI",
    "ICEBERG, DELTA",
    "ICEBERG, HUDI",
    "HUDI, DELTA",
    "HUDI, ICEBERG"
  })
  void routineSyncsMakeTheSameCallsAtAnySize(TableFormat source, TableFormat target)
      throws IOException {
    Path expected =
        Path.of(
            "src/test/resources/storage-calls",
            (source + "-to-" + target + ".txt").toLowerCase(Locale.ROOT));
    List<Cost> onS3 = callsOnS3(source, target);
    String small = describe(calls(source, target, FEW_FILES, 1), onS3);
    if (Boolean.getBoolean("xtable.regenerate")) {
      Files.writeString(expected, small);
    }

    assertThat(small).isEqualToNormalizingNewlines(Files.readString(expected));
    assertThat(describe(calls(source, target, 2200, 4), onS3)).isEqualTo(small);
  }

  @ParameterizedTest
  @CsvSource({"DELTA, ICEBERG, 6", "HUDI, DELTA, 6", "ICEBERG, HUDI, 6", "ICEBERG, HUDI, 9"})
  void nothingNewTakesThreeCallsASideOnS3(TableFormat format, TableFormat target, int hudiVersion) {
    SourceTable source = SourceTable.create(format, root);
    source.append("a", 1);
    List<StoreCall> calls = new CopyOnWriteArrayList<>();
    MirroredTable mirror =
        Engines.open(
            Engines.spec(root, target).hudiTableVersion(hudiVersion), StoreKind.S3, calls::add);
    Engines.assertStatus(Engines.sync(mirror), SYNCED);
    Engines.sync(mirror);
    calls.clear();

    Engines.assertStatus(Engines.sync(mirror), UP_TO_DATE);

    String sourceFolder =
        Map.of(TableFormat.DELTA, "_delta_log", TableFormat.HUDI, ".hoodie")
            .getOrDefault(format, "metadata");
    assertThat(calls).noneMatch(StoreCall::changesStore);
    assertThat(
            calls.stream()
                .filter(call -> call.verb() != StoreCall.Verb.READ)
                .collect(
                    Collectors.partitioningBy(
                        call -> call.path().startsWith(root.resolve(sourceFolder))))
                .values())
        .allSatisfy(side -> assertThat(side).hasSizeBetween(1, 3));
  }

  @Test
  void aDeltaMirrorPastItsFirstCheckpointMakesTheSameCalls() throws IOException {
    assertThat(calls(TableFormat.HUDI, TableFormat.DELTA, 10, 12))
        .isEqualTo(calls(TableFormat.HUDI, TableFormat.DELTA, 10, 1));
  }

  @Test
  void aHeldMirrorDoesNotSearchTheSameHistoryAgain() {
    SourceTable source = SourceTable.create(TableFormat.DELTA, root);
    source.append("a", 1, 2);
    MirroredTable mirror =
        Engines.open(Engines.spec(CountingFileSystem.pathOf(root), TableFormat.HUDI));
    Engines.assertStatus(Engines.sync(mirror), SYNCED);
    source.deleteRows(1);
    LongStream.range(10, 30).forEach(id -> source.append("b", id));
    assertHeld(Engines.sync(mirror), HudiHolds.ROW_DELETES);
    CountingFileSystem.takeCalls();

    assertHeld(Engines.sync(mirror), HudiHolds.ROW_DELETES);

    assertThat(CountingFileSystem.takeCalls())
        .hasSizeBetween(1, 6)
        .noneMatch(call -> call.matches("open .*_delta_log.*"));
  }

  /** The calls of one sync on a store that renames, or its round trips alone on S3. */
  private record Cost(String sync, String calls, int roundTrips) {}

  private static String describe(List<Cost> renaming, List<Cost> onS3) {
    return IntStream.range(0, renaming.size())
        .mapToObj(
            i ->
                "# %s: %d round trips, %d on S3\n%s"
                    .formatted(
                        renaming.get(i).sync(),
                        renaming.get(i).roundTrips(),
                        onS3.get(i).roundTrips(),
                        renaming.get(i).calls()))
        .collect(joining("\n"));
  }

  private List<Cost> calls(TableFormat source, TableFormat target, int files, int earlierCommits)
      throws IOException {
    Path folder = root.resolve(UUID.randomUUID().toString());
    SyntheticTable table = SyntheticTable.of(source, folder, CountingFileSystem.pathOf(folder));
    table.create(files);
    MirroredTable mirror = Engines.open(Engines.spec(table.location(), target));
    String title = files == FEW_FILES ? source + " to " + target : null;
    return costs(title, table, mirror, folder, files, earlierCommits);
  }

  private List<Cost> callsOnS3(TableFormat source, TableFormat target) throws IOException {
    Path folder = root.resolve(UUID.randomUUID().toString());
    SyntheticTable table = SyntheticTable.of(source, folder, "file:" + folder);
    table.create(FEW_FILES);
    MirroredTable mirror =
        Engines.open(
            Engines.spec(table.location(), target),
            StoreKind.S3_CONDITIONAL,
            RoundTrips.OF_OBJECTS);
    return costs(source + " to " + target + " on S3", table, mirror, folder, FEW_FILES, 1);
  }

  private static List<Cost> costs(
      @Nullable String title,
      SyntheticTable table,
      MirroredTable mirror,
      Path folder,
      int files,
      int earlierCommits)
      throws IOException {
    Engines.assertStatus(Engines.sync(mirror), SYNCED);
    for (int commit = 0; commit < earlierCommits; commit++) {
      table.append();
      Engines.assertStatus(Engines.sync(mirror), SYNCED);
    }
    Cost nothingNew = costOf(title, "Nothing new", mirror, folder, UP_TO_DATE);
    table.append();
    Cost append = costOf(title, "One file added", mirror, folder, SYNCED);
    table.replace(files - 1);
    return List.of(nothingNew, append, costOf(title, "One file replaced", mirror, folder, SYNCED));
  }

  /** The calls are sorted and counted. With a title, {@code -Dxtable.waves=true} prints them. */
  private static Cost costOf(
      @Nullable String title, String sync, MirroredTable mirror, Path folder, SyncStatus expected) {
    CountingFileSystem.takeCalls();
    List<List<String>> waves =
        RoundTrips.of(() -> Engines.assertStatus(Engines.sync(mirror), expected));
    UnaryOperator<String> shorten =
        call -> RoundTrips.withoutNumbers(call.replace(folder + "/", ""));
    if (title != null && Boolean.getBoolean("xtable.waves")) {
      System.out.println("# " + title + ": " + sync);
      for (int i = 0; i < waves.size(); i++) {
        System.out.println(
            (i + 1) + ". " + waves.get(i).stream().map(shorten).collect(joining(", ")));
      }
    }
    Map<String, Long> counts =
        CountingFileSystem.takeCalls().stream()
            .collect(Collectors.groupingBy(shorten, TreeMap::new, Collectors.counting()));
    return new Cost(
        sync,
        counts.entrySet().stream()
            .map(call -> call.getValue() + " " + call.getKey() + "\n")
            .collect(joining()),
        waves.size());
  }
}
