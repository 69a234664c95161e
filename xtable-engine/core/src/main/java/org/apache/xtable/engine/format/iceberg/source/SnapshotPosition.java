package org.apache.xtable.engine.format.iceberg.source;

import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.TextDigest;
import org.jspecify.annotations.Nullable;

/**
 * The position of an Iceberg version: a snapshot, and the schema, partition spec and name mapping,
 * which can change without one. These are stored as digests, since Iceberg may reuse expired ids.
 */
final class SnapshotPosition {
  static final long NO_SNAPSHOT = -1;

  private final long snapshotId;
  private final int schemaId;
  private final @Nullable String schemaDigest;
  private final long seenAt;

  SnapshotPosition(Position position) {
    String[] parts = position.token().split(":", -1);
    this.snapshotId = Long.parseLong(parts[0]);
    this.schemaId = Integer.parseInt(parts[2]);
    // A cursor of format 1 has neither digests nor a time of its own.
    this.schemaDigest = parts.length > 4 ? parts[3] : null;
    this.seenAt = Math.max(position.seenAt(), Long.parseLong(parts[1]));
  }

  /** The part of a position's token that describes the schema, partition spec and name mapping. */
  static String definitionPart(TableMetadata metadata, Schema schema) {
    String spec = PartitionSpecParser.toJson(metadata.spec());
    String mapping = metadata.property(TableProperties.DEFAULT_NAME_MAPPING, "");
    String schemaDigest = digest(SchemaParser.toJson(schema));
    return schema.schemaId() + ":" + schemaDigest + ":" + digest(spec + mapping);
  }

  static Position of(TableMetadata metadata, @Nullable Snapshot snapshot, String definitionPart) {
    String snapshotPart =
        snapshot == null
            ? NO_SNAPSHOT + ":0"
            : snapshot.snapshotId() + ":" + snapshot.timestampMillis();
    return new Position(
        identity(metadata),
        snapshotPart + ":" + definitionPart,
        snapshot == null ? "none" : Long.toString(snapshot.snapshotId()),
        metadata.lastUpdatedMillis());
  }

  /** Whether two positions have the same name mapping, and the same partition spec. */
  static boolean haveSameMapping(Position one, Position other) {
    return other.token().endsWith(one.token().substring(one.token().lastIndexOf(':')));
  }

  static long idOf(@Nullable Snapshot snapshot) {
    return snapshot == null ? NO_SNAPSHOT : snapshot.snapshotId();
  }

  private static String digest(String text) {
    return TextDigest.shortOf(text, 16);
  }

  /** The table's UUID, or its location if it was created before Iceberg assigned UUIDs. */
  static String identity(TableMetadata metadata) {
    return metadata.uuid() != null ? metadata.uuid() : metadata.location();
  }

  long snapshotId() {
    return snapshotId;
  }

  int schemaId() {
    return schemaId;
  }

  boolean hasSchemaIn(TableMetadata metadata) {
    Schema schema = metadata.schemasById().get(schemaId);
    return schema != null
        && (schemaDigest == null || schemaDigest.equals(digest(SchemaParser.toJson(schema))));
  }

  /**
   * Whether this position comes from a later metadata file than the given one. Writers' clocks may
   * differ, so a later time does not count if the file is listed among the earlier ones.
   */
  boolean isLaterThan(TableMetadata metadata) {
    return seenAt > metadata.lastUpdatedMillis()
        && metadata.previousFiles().stream().noneMatch(file -> file.timestampMillis() == seenAt);
  }
}
