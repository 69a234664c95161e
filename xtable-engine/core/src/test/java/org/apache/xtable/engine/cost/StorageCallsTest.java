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
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.CountingFileSystem;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The exact storage calls of each routine sync, which are its cost on an object store. They are
 * kept in {@code storage-calls/}, and must be the same at any size of table and history.
 */
class StorageCallsTest {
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
    if (Boolean.getBoolean("xtable.regenerate")) {
      Files.writeString(expected, calls(source, target, 10, 1));
    }
    assertThat(calls(source, target, 10, 1))
        .isEqualToNormalizingNewlines(Files.readString(expected));
    assertThat(calls(source, target, 2200, 4))
        .isEqualToNormalizingNewlines(Files.readString(expected));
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

  private String calls(TableFormat source, TableFormat target, int files, int earlierCommits)
      throws IOException {
    Path folder = root.resolve(UUID.randomUUID().toString());
    SyntheticTable table = SyntheticTable.of(source, folder, CountingFileSystem.pathOf(folder));
    table.create(files);
    MirroredTable mirror = Engines.open(Engines.spec(table.location(), target));
    callsOf(mirror, folder, SYNCED);
    for (int commit = 0; commit < earlierCommits; commit++) {
      table.append();
      callsOf(mirror, folder, SYNCED);
    }
    String nothingNew = callsOf(mirror, folder, UP_TO_DATE);
    table.append();
    String append = callsOf(mirror, folder, SYNCED);
    table.replace(files - 1);
    return "# Nothing new\n"
        + nothingNew
        + "\n# One file added\n"
        + append
        + "\n# One file replaced\n"
        + callsOf(mirror, folder, SYNCED);
  }

  /** Sorted and counted, as some calls run in parallel. What varies in a name becomes a star. */
  private static String callsOf(MirroredTable mirror, Path folder, SyncStatus expected) {
    CountingFileSystem.takeCalls();
    Engines.assertStatus(Engines.sync(mirror), expected);
    Map<String, Long> counts =
        CountingFileSystem.takeCalls().stream()
            .map(
                call ->
                    call.replace(folder + "/", "")
                        .replaceAll("[^/ ]*\\.parquet$", "*.parquet")
                        .replaceAll("[0-9a-f]{8}-[0-9a-f-]{27}|\\d+", "*")
                        .replaceAll("\\*([-_]+\\*)+", "*"))
            .collect(Collectors.groupingBy(call -> call, TreeMap::new, Collectors.counting()));
    return counts.entrySet().stream()
        .map(call -> call.getValue() + " " + call.getKey() + "\n")
        .collect(joining());
  }
}
