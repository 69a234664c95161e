package org.apache.xtable.engine.format.iceberg.target;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotIdGeneratorUtil;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.XTableAccess;
import org.apache.xtable.engine.spi.Cursor;

/** What a commit changes about the snapshots before its own. Iceberg's builder cannot do that. */
final class SnapshotHistory {
  private SnapshotHistory() {}

  /** The table as it is to be stored in a file of that name. */
  static TableMetadata revised(TableMetadata table, String location) {
    Snapshot current = table.currentSnapshot();
    Snapshot oldest = current;
    while (oldest.parentId() != null && table.snapshot(oldest.parentId()) != null) {
      oldest = table.snapshot(oldest.parentId());
    }
    List<Snapshot> snapshots = new ArrayList<>();
    for (Snapshot snapshot : table.snapshots()) {
      Snapshot brief = snapshot.snapshotId() == current.snapshotId() ? snapshot : brief(snapshot);
      snapshots.add(snapshot.snapshotId() == oldest.snapshotId() ? guardingStart(brief) : brief);
    }
    XTableAccess.Revision revision = new XTableAccess.Revision(table, location);
    revision.snapshots = List.copyOf(snapshots);
    return revision.build();
  }

  /**
   * Leaves out the cursor and the totals that no reader needs, which are half of a snapshot's text.
   * Every commit writes that text again, and the snapshot's own metadata file keeps all of it.
   */
  private static Snapshot brief(Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    if (!summary.containsKey(Cursor.KEY) || !summary.containsKey(Cursor.SOURCE_VERSION_KEY)) {
      return snapshot;
    }
    Map<String, String> kept = new LinkedHashMap<>(summary);
    kept.remove(Cursor.KEY);
    kept.keySet()
        .removeIf(
            key -> key.startsWith("total-") && !key.equals(SnapshotSummary.TOTAL_RECORDS_PROP));
    return XTableAccess.relabelled(snapshot, snapshot.parentId(), snapshot.operation(), kept);
  }

  /**
   * Makes a new stream fail instead of missing rows. It would start at the oldest snapshot and read
   * only what was added since. So once earlier snapshots have expired, the oldest is labelled an
   * overwrite, which streaming readers refuse. It also loses its parent, since an incremental scan
   * from there would skip it.
   */
  private static Snapshot guardingStart(Snapshot oldest) {
    return oldest.parentId() == null || DataOperations.OVERWRITE.equals(oldest.operation())
        ? oldest
        : XTableAccess.relabelled(
            oldest,
            SnapshotIdGeneratorUtil.generateSnapshotID(),
            DataOperations.OVERWRITE,
            oldest.summary());
  }
}
