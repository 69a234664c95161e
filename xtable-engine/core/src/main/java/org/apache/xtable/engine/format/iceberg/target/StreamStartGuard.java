package org.apache.xtable.engine.format.iceberg.target;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.xtable.engine.spi.Json;

/**
 * Makes a new stream fail instead of missing rows. It would start at the oldest snapshot and read
 * only what was added since. So once earlier snapshots have expired, the oldest is labelled an
 * overwrite, which streaming readers refuse.
 */
final class StreamStartGuard {
  private StreamStartGuard() {}

  static TableMetadata guarded(TableMetadata table) {
    Snapshot oldest =
        SnapshotUtil.oldestAncestorOf(table.currentSnapshot().snapshotId(), table::snapshot);
    if (oldest.parentId() == null || DataOperations.OVERWRITE.equals(oldest.operation())) {
      return table;
    }
    // Iceberg's builder cannot change a snapshot.
    JsonNode json = Json.parse(TableMetadataParser.toJson(table));
    for (JsonNode snapshot : json.path("snapshots")) {
      if (snapshot.path("snapshot-id").asLong() == oldest.snapshotId()) {
        ((ObjectNode) snapshot.path("summary")).put("operation", DataOperations.OVERWRITE);
      }
    }
    return TableMetadataParser.fromJson(Json.write(json));
  }
}
