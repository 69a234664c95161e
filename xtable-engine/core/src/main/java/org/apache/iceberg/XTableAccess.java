package org.apache.iceberg;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The package-private parts of Iceberg that writing a snapshot by hand needs. Iceberg's commit API
 * uses global thread pools, which are gone once the JVM shuts down.
 */
public final class XTableAccess {
  /** Collects the range of each partition field in one manifest. */
  public static final class PartitionRanges {
    private final PartitionSummary summary;

    public PartitionRanges(PartitionSpec spec) {
      this.summary = new PartitionSummary(spec);
    }

    public void add(StructLike partition) {
      summary.update(partition);
    }

    public List<ManifestFile.PartitionFieldSummary> summaries() {
      return summary.summaries();
    }
  }

  private XTableAccess() {}

  /** For format version 2 or 3. */
  public static Schema entrySchema(int formatVersion, Types.StructType partitionType) {
    return formatVersion == 2
        ? V2Metadata.entrySchema(partitionType)
        : V3Metadata.entrySchema(partitionType);
  }

  /** For format version 2 or 3. */
  public static Schema listSchema(int formatVersion) {
    return formatVersion == 2 ? V2Metadata.MANIFEST_LIST_SCHEMA : V3Metadata.MANIFEST_LIST_SCHEMA;
  }

  public static String fieldsAsJson(PartitionSpec spec) {
    return PartitionSpecParser.toJsonFields(spec);
  }

  /** The next snapshot of a table. It has a count of new row ids from format version 3 on. */
  public static Snapshot snapshot(
      TableMetadata table,
      long snapshotId,
      @Nullable Long parentId,
      long sequenceNumber,
      long timestampMillis,
      String operation,
      Map<String, String> summary,
      String manifestList,
      @Nullable Long newRowIds) {
    return new BaseSnapshot(
        sequenceNumber,
        snapshotId,
        parentId,
        timestampMillis,
        operation,
        summary,
        table.currentSchemaId(),
        manifestList,
        newRowIds == null ? null : table.nextRowId(),
        newRowIds,
        null);
  }
}
