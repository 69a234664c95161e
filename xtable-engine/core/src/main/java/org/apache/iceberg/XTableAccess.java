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

  /**
   * A later state of a table, with the same schemas, specs and sort orders. Each field starts as it
   * is in the table.
   */
  public static final class Revision {
    public long lastSequenceNumber;
    public long lastUpdatedMillis;
    public long currentSnapshotId;
    public long nextRowId;
    public Map<String, String> properties;
    public Map<String, SnapshotRef> refs;
    public List<Snapshot> snapshots;
    public List<HistoryEntry> snapshotLog;
    public List<TableMetadata.MetadataLogEntry> previousFiles;
    private final TableMetadata table;
    private final String metadataFile;

    public Revision(TableMetadata table, String metadataFile) {
      this.table = table;
      this.metadataFile = metadataFile;
      this.lastSequenceNumber = table.lastSequenceNumber();
      this.lastUpdatedMillis = table.lastUpdatedMillis();
      this.currentSnapshotId =
          table.currentSnapshot() == null ? -1 : table.currentSnapshot().snapshotId();
      this.nextRowId = table.nextRowId();
      this.properties = table.properties();
      this.refs = table.refs();
      this.snapshots = table.snapshots();
      this.snapshotLog = table.snapshotLog();
      this.previousFiles = table.previousFiles();
    }

    /** Iceberg checks that the snapshots, the references and the logs agree. */
    public TableMetadata build() {
      return new TableMetadata(
          metadataFile,
          table.formatVersion(),
          table.uuid(),
          table.location(),
          lastSequenceNumber,
          lastUpdatedMillis,
          table.lastColumnId(),
          table.currentSchemaId(),
          table.schemas(),
          table.defaultSpecId(),
          table.specs(),
          table.lastAssignedPartitionId(),
          table.defaultSortOrderId(),
          table.sortOrders(),
          properties,
          currentSnapshotId,
          snapshots,
          null,
          snapshotLog,
          previousFiles,
          refs,
          table.statisticsFiles(),
          table.partitionStatisticsFiles(),
          nextRowId,
          table.encryptionKeys(),
          List.of());
    }
  }

  private XTableAccess() {}

  public static HistoryEntry historyEntry(long timestampMillis, long snapshotId) {
    return new TableMetadata.SnapshotLogEntry(timestampMillis, snapshotId);
  }

  public static TableMetadata.MetadataLogEntry previousFile(long timestampMillis, String file) {
    return new TableMetadata.MetadataLogEntry(timestampMillis, file);
  }

  /** A copy of a snapshot that has a manifest list, with the same rows. */
  public static Snapshot relabelled(
      Snapshot snapshot, @Nullable Long parentId, String operation, Map<String, String> summary) {
    return new BaseSnapshot(
        snapshot.sequenceNumber(),
        snapshot.snapshotId(),
        parentId,
        snapshot.timestampMillis(),
        operation,
        summary,
        snapshot.schemaId(),
        snapshot.manifestListLocation(),
        snapshot.firstRowId(),
        snapshot.addedRows(),
        snapshot.keyId());
  }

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
