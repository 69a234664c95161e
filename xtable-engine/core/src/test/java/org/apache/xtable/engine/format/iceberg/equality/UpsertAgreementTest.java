package org.apache.xtable.engine.format.iceberg.equality;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.format.iceberg.equality.KeyedTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.testing.Engines;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares a Delta mirror with Iceberg's own reader, along a history that {@code -Dxtable.seed}
 * picks.
 */
class UpsertAgreementTest {
  private static final long SEED = Long.getLong("xtable.seed", 1);
  private static final int STEPS = Integer.getInteger("xtable.changes", 30);
  private static final List<@Nullable String> PARTS = Arrays.asList("a", "null", null);

  @TempDir Path folder;
  private final Random random = new Random(SEED);
  private final List<String> history = new ArrayList<>();

  @Test
  void theMirrorHasTheRowsThatIcebergReads() throws IOException {
    KeyedTable source =
        new KeyedTable(
            folder,
            false,
            Map.of("commit.manifest.min-count-to-merge", "4"),
            optional(3, "a", Types.LongType.get()),
            optional(4, "b", Types.StringType.get()));
    source.append("a", rows(12));
    source.table.updateSpec().addField("part").commit();
    MirroredTable driver = open();
    for (int step = 0; step < STEPS; step++) {
      history.add(change(source));
      if (random.nextInt(3) > 0 || step == STEPS - 1) {
        driver = random.nextInt(3) == 0 ? open() : driver;
        history.add("sync");
        SyncResult result = Engines.sync(driver);
        assertThat(result.problem()).as("seed %s: %s", SEED, history).isEmpty();
        assertThat(source.mirroredRows()).as("seed %s: %s", SEED, history).isEqualTo(source.rows());
      }
    }
    assertThat(driver.inspector(SyncRequest.INCREMENTAL).verify().get(0).verdict())
        .isEqualTo(Verification.Verdict.EQUAL);
  }

  private MirroredTable open() {
    return Engines.open(Engines.spec(folder, DELTA));
  }

  private String change(KeyedTable source) throws IOException {
    List<FileScanTask> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = source.table.newScan().planFiles()) {
      tasks.forEach(files::add);
    }
    files.sort(Comparator.comparing((FileScanTask task) -> task.file().fileSequenceNumber()));
    FileScanTask task = pick(files);
    Snapshot head = source.table.currentSnapshot();
    String part = pick(PARTS);
    switch (random.nextInt(12)) {
      case 0 -> {
        source.commit(keys(source, source.table.specs().get(0), null));
        return "global delete";
      }
      case 1 -> {
        source.commit(source.positions(task.file(), random.nextLong(task.file().recordCount())));
        return "position delete";
      }
      case 2, 3 -> {
        List<DeleteFile> deletes = new ArrayList<>(task.deletes());
        deletes.sort(
            Comparator.comparing((DeleteFile file) -> file.fileSequenceNumber())
                .thenComparing(DeleteFile::content));
        if (!deletes.isEmpty()) {
          source.table.newRowDelta().removeDeletes(pick(deletes)).commit();
        }
        return "remove a delete file";
      }
      case 4 -> {
        source
            .table
            .newRewrite()
            .validateFromSnapshot(head.snapshotId())
            .dataSequenceNumber(task.file().dataSequenceNumber())
            .deleteFile(task.file())
            .addFile(source.write(part, rows((int) task.file().recordCount())))
            .commit();
        return "rewrite at the old sequence number";
      }
      case 5 -> {
        List<Snapshot> ancestors = new ArrayList<>();
        SnapshotUtil.currentAncestors(source.table).forEach(ancestors::add);
        source
            .table
            .manageSnapshots()
            .rollbackTo(pick(ancestors.subList(0, Math.min(4, ancestors.size()))).snapshotId())
            .commit();
        return "rollback";
      }
      case 6 -> {
        source
            .table
            .expireSnapshots()
            .expireOlderThan(Long.MAX_VALUE)
            .retainLast(1 + random.nextInt(2))
            .cleanExpiredFiles(false)
            .commit();
        return "expire";
      }
      default -> {
        DataFile file = source.write(part, rows(1 + random.nextInt(5)));
        RowDelta upsert =
            source
                .table
                .newRowDelta()
                .addRows(file)
                .addDeletes(keys(source, source.table.spec(), part));
        if (random.nextInt(3) == 0) {
          upsert.addDeletes(source.positions(file, 0));
        }
        upsert.commit();
        return "upsert";
      }
    }
  }

  private DeleteFile keys(KeyedTable source, PartitionSpec spec, @Nullable String part) {
    FileFormat format = random.nextInt(4) == 0 ? FileFormat.AVRO : FileFormat.PARQUET;
    List<List<@Nullable Object>> keys = rows(1 + random.nextInt(4));
    return random.nextBoolean()
        ? source.keys(format, spec, part, "a,b", keys)
        : source.keys(
            format, spec, part, "a", keys.stream().map(key -> key.subList(0, 1)).toList());
  }

  private List<List<@Nullable Object>> rows(int count) {
    return Stream.generate(
            () ->
                row(
                    random.nextInt(6) == 0 ? null : (Object) random.nextLong(6),
                    pick(Arrays.asList("x", "y", null))))
        .limit(count)
        .toList();
  }

  private <T extends @Nullable Object> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
