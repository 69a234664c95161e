package org.apache.xtable.engine;

import static org.apache.xtable.engine.api.SyncStatus.HELD;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.xtable.engine.api.FooterBytes;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.bench.SyntheticTable;
import org.apache.xtable.engine.sync.WarmUp;
import org.apache.xtable.engine.testing.CountingFileSystem;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a sync of many files does. */
class LargeSyncTest {
  private static final int FILES = 300;

  @TempDir Path root;

  private SyntheticTable create(TableFormat format) throws IOException {
    Path folder = root.resolve("orders");
    SyntheticTable table = SyntheticTable.of(format, folder, CountingFileSystem.pathOf(folder));
    table.create(FILES);
    CountingFileSystem.takeCalls();
    return table;
  }

  @Test
  void twoTargetsReadTheSourceAndEachFooterOnce() throws IOException {
    SyntheticTable table = create(TableFormat.HUDI);
    Engines.open(Engines.spec(table.location(), TableFormat.values()))
        .sync(SyncRequest.INCREMENTAL)
        .forEach(result -> assertStatus(result, SYNCED));
    List<String> calls = CountingFileSystem.takeCalls();
    assertThat(calls)
        .filteredOn(call -> call.matches("open .*\\.parquet"))
        .hasSize(FILES + 1)
        .doesNotHaveDuplicates();
    assertThat(calls)
        .filteredOn(call -> call.matches("list .*/part=.*"))
        .hasSize(FILES / 100)
        .doesNotHaveDuplicates();
    for (TableFormat target : List.of(TableFormat.ICEBERG, TableFormat.DELTA)) {
      assertThat(SyntheticTable.of(target, root, table.location()).list()).isEqualTo(FILES + 1);
    }
  }

  @Test
  void theSecondTargetGetsTheSameStatisticsAsItWouldAlone() throws IOException {
    SyntheticTable table = create(TableFormat.ICEBERG);
    MirroredTable both = Engines.open(Engines.spec(table.location(), TableFormat.values()));
    both.sync(SyncRequest.INCREMENTAL).forEach(result -> assertStatus(result, SYNCED));
    List<String> shared = deltaAdds();
    both.removeMirrors();
    assertStatus(
        Engines.sync(Engines.open(Engines.spec(table.location(), TableFormat.DELTA))), SYNCED);
    assertThat(shared).hasSize(FILES).isEqualTo(deltaAdds());
  }

  @Test
  void takesStatisticsFromMetadataWhereItHasThem() throws IOException {
    SyntheticTable table = create(TableFormat.ICEBERG);
    assertStatus(
        Engines.sync(Engines.open(Engines.spec(table.location(), TableFormat.DELTA))), SYNCED);
    assertThat(CountingFileSystem.takeCalls())
        .isNotEmpty()
        .noneMatch(call -> call.endsWith(".parquet"));
  }

  @Test
  void readsEachFooterOnceForAnIcebergMirror() throws IOException {
    SyntheticTable table = create(TableFormat.DELTA);
    assertStatus(
        Engines.sync(Engines.open(Engines.spec(table.location(), TableFormat.ICEBERG))), SYNCED);
    assertThat(CountingFileSystem.takeCalls())
        .filteredOn(call -> call.matches("open .*snappy\\.parquet"))
        .hasSize(FILES)
        .doesNotHaveDuplicates();
  }

  @Test
  void handsFootersToWorkersPastItsOwnLimit() throws IOException {
    SyntheticTable table = create(TableFormat.HUDI);
    MirroredTable mirror = Engines.open(Engines.spec(table.location(), TableFormat.DELTA));
    assertStatus(Engines.sync(mirror), SYNCED);
    List<String> alone = deltaAdds();
    mirror.removeMirrors();
    CountingFileSystem.takeCalls();
    assertStatus(
        Engines.sync(
            mirror, SyncRequest.INCREMENTAL.withFooterWorkers(LargeSyncTest::readLocally, 100)),
        SYNCED);
    assertThat(CountingFileSystem.takeCalls())
        .filteredOn(call -> call.matches("open .*\\.parquet"))
        .hasSize(100);
    assertThat(deltaAdds()).hasSize(FILES + 1).containsExactlyInAnyOrderElementsOf(alone);
  }

  @Test
  void holdsASyncThatWouldNotFitAndNamesTheCommandLine() throws IOException {
    SyntheticTable table = create(TableFormat.DELTA);
    Map<String, UUID> before = Folders.contents(root);
    MirroredTable mirror = Engines.open(Engines.spec(table.location(), TableFormat.values()));
    SyncRequest small = SyncRequest.INCREMENTAL.withMemoryLimit(100_000);
    assertThat(mirror.sync(small))
        .hasSize(2)
        .allSatisfy(
            result ->
                assertThat(assertStatus(result, HELD).problem().orElseThrow())
                    .contains("Table orders", "XTableSparkSync"));
    assertThat(Folders.contents(root)).isEqualTo(before);
    mirror.sync(SyncRequest.INCREMENTAL).forEach(result -> assertStatus(result, SYNCED));
    table.append();
    mirror.sync(small).forEach(result -> assertStatus(result, SYNCED));
  }

  @Test
  void warmUpReachesEveryTarget() {
    assertThat(WarmUp.run(new Formats(), getClass().getClassLoader()))
        .hasSize(3)
        .allSatisfy(result -> assertThat(assertStatus(result, SYNCED).filesAdded()).isEqualTo(1));
  }

  private List<String> deltaAdds() throws IOException {
    return Files.readAllLines(root.resolve("orders/_delta_log/00000000000000000000.json")).stream()
        .filter(line -> line.startsWith("{\"add\""))
        .toList();
  }

  private static Map<String, byte[]> readLocally(Map<String, Long> sizes) {
    Map<String, byte[]> footers = new HashMap<>();
    sizes.forEach(
        (path, size) -> {
          try (RandomAccessFile file =
              new RandomAccessFile(path.substring(path.indexOf(':') + 1), "r")) {
            footers.put(
                path,
                FooterBytes.read(
                    (position, buffer) -> {
                      file.seek(position);
                      file.readFully(buffer);
                    },
                    size));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    return footers;
  }
}
