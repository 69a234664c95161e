package org.apache.xtable.engine.lifecycle;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.apache.xtable.engine.testing.MirroredSource.FULL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.MirroredSource;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg's incremental scan of a mirror finds every inserted row, or fails. */
class IncrementalScanTest {
  private static final String REFUSAL = "is not a parent ancestor";

  @TempDir Path folder;
  private MirroredSource table;
  private long start;

  @BeforeEach
  void mirrorOneFile() {
    table = MirroredSource.create(ICEBERG, folder);
    table.source().append("a", 1, 2);
    table.sync(SYNCED);
    start = mirror().currentSnapshot().snapshotId();
  }

  @Test
  void passesDeletesCompactionsAndFullSyncs() throws IOException {
    table.source().deleteRows(1);
    table.source().compact("a");
    table.source().append("b", 3);
    table.sync(SYNCED);
    table.sync(FULL, SYNCED);

    assertThat(partitionsAddedSince(start)).containsExactly("b");
  }

  @Test
  void failsAcrossAnOverwriteWithNewRowsWhileEachSnapshotStaysExact() throws IOException {
    table.source().overwrite("a", 1, 2, 3);
    table.sync(SYNCED);
    long overwrite = mirror().currentSnapshot().snapshotId();
    table.source().append("b", 4);
    table.sync(SYNCED);

    assertThatThrownBy(() -> partitionsAddedSince(start)).hasMessageContaining(REFUSAL);
    assertThat(partitionsAddedSince(overwrite)).containsExactly("b");
    assertThat(TableReader.rows(IcebergGenerics.read(mirror()).useSnapshot(start)))
        .containsExactly("1|a", "2|a");
    table.assertExact();
  }

  @Test
  void failsAcrossAComparisonThatMixesAnAppendWithACompaction() {
    table.source().append("b", 3);
    table.source().compact("a");
    table.source().expireHistory();
    table.sync(SYNCED);

    assertThatThrownBy(() -> partitionsAddedSince(start)).hasMessageContaining(REFUSAL);
  }

  /** The next snapshot is labelled an overwrite, to stop new streams. */
  @Test
  void failsFromTheLastSnapshotThatHasExpired() {
    MirroredTable driver = Engines.open(table.spec().retainedVersions(9));
    for (long version = 2; version <= 10; version++) {
      table.source().append("b", 10 * version);
      Engines.sync(driver, SyncRequest.INCREMENTAL);
    }

    assertThat(mirror().snapshots()).hasSize(9);
    assertThatThrownBy(() -> partitionsAddedSince(start)).hasMessageContaining(REFUSAL);
  }

  private Table mirror() {
    return TableReader.iceberg(folder.toString());
  }

  private List<String> partitionsAddedSince(long snapshotId) throws IOException {
    List<String> partitions = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        mirror().newIncrementalAppendScan().fromSnapshotExclusive(snapshotId).planFiles()) {
      tasks.forEach(task -> partitions.add(task.partition().get(0, String.class)));
    }
    return partitions;
  }
}
