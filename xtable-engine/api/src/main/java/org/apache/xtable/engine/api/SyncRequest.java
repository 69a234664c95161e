package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.api.CatalogConnection.RatifiedCommits;

/** What may differ between two syncs of one table. Each {@code with} method returns a copy. */
@AutoValue
public abstract class SyncRequest {
  public static final SyncRequest INCREMENTAL =
      new AutoValue_SyncRequest.Builder()
          .mode(SyncMode.INCREMENTAL)
          .dryRun(false)
          .isAutomatic(false)
          .catalogName(Collections.emptyList())
          .memoryLimit(Long.MAX_VALUE)
          .ownFooterLimit(0)
          .ownKeyLimit(0)
          .ownSideBytes(256L << 20)
          .build();

  public SyncRequest withMode(SyncMode newMode) {
    return toBuilder().mode(newMode).build();
  }

  /** A dry run writes nothing and returns what a real one would. */
  public SyncRequest withDryRun(boolean newDryRun) {
    return toBuilder().dryRun(newDryRun).build();
  }

  /** Reads an Iceberg source at the metadata file that its catalog names as current. */
  public SyncRequest withIcebergMetadataFile(String location) {
    return toBuilder().icebergMetadataFile(location).build();
  }

  /** Lets the sync ask a Delta source's catalog, which it does only if that manages the commits. */
  public SyncRequest withCommitLookup(RatifiedCommits.Lookup lookup) {
    return toBuilder().commitLookup(lookup).build();
  }

  /** Reads a Parquet source as its catalog defines it, and not as its folder suggests. */
  public SyncRequest withParquetTable(ParquetTable.Lookup lookup) {
    return toBuilder().parquetTable(lookup).build();
  }

  /**
   * Says that the job has written only these partitions of a Parquet source since this handle's
   * last sync, so a source that remembers the others need not list them again.
   *
   * @param names as {@link ParquetTable.Partition#name}. The first levels of a name stand for all
   *     partitions below them.
   */
  public SyncRequest withWrittenPartitions(Set<String> names) {
    return withWrittenPartitions(Optional.of(names));
  }

  /** The same, or with no names, that any part of the table may have changed. */
  public SyncRequest withWrittenPartitions(Optional<Set<String>> names) {
    return toBuilder().writtenPartitions(names).build();
  }

  /** Sets the source's name in the job's catalogs, catalog first, for the SQL of remedies. */
  public SyncRequest withCatalogName(List<String> parts) {
    return toBuilder().catalogName(parts).build();
  }

  /** Holds a mirror whose sync would take more than this many bytes of heap. */
  public SyncRequest withMemoryLimit(long bytes) {
    return toBuilder().memoryLimit(bytes).build();
  }

  /** Lets the sync use executors. It reads {@code ownLimit} footers on the driver first. */
  public SyncRequest withCluster(Cluster executors, int ownLimit) {
    return toBuilder().cluster(executors).ownFooterLimit(ownLimit).ownKeyLimit(ownLimit).build();
  }

  /**
   * Lets the sync use executors only to read rows: for side files, and for deletes by key above
   * {@link #ownKeyLimit}.
   */
  public SyncRequest withClusterForKeys(Cluster executors, int ownLimit) {
    return toBuilder()
        .cluster(executors)
        .ownFooterLimit(Integer.MAX_VALUE)
        .ownKeyLimit(ownLimit)
        .build();
  }

  /** Hands side files to the executors, if there are any, above this many bytes to read. */
  public SyncRequest withOwnSideBytes(long bytes) {
    return toBuilder().ownSideBytes(bytes).build();
  }

  /**
   * For a sync that no one asked for. It leaves a removed mirror alone until the source changes.
   */
  public SyncRequest automatic() {
    return toBuilder().isAutomatic(true).build();
  }

  /** Has the sync throw {@link MirroredTable.OtherProperties} if the source's differ from these. */
  public SyncRequest assuming(Map<String, String> properties) {
    return toBuilder().assumedProperties(properties).build();
  }

  public abstract boolean isAutomatic();

  public abstract Optional<Map<String, String>> assumedProperties();

  public abstract SyncMode mode();

  public abstract boolean dryRun();

  public abstract Optional<String> icebergMetadataFile();

  public abstract Optional<RatifiedCommits.Lookup> commitLookup();

  public abstract Optional<ParquetTable.Lookup> parquetTable();

  /** Empty when any part of the table may have changed. */
  public abstract Optional<Set<String>> writtenPartitions();

  /** Empty for a table that is known only by its path. */
  public abstract List<String> catalogName();

  public abstract long memoryLimit();

  public abstract Optional<Cluster> cluster();

  public abstract int ownFooterLimit();

  /** The most work on deletes by key that the driver does at once, measured in footers. */
  public abstract int ownKeyLimit();

  /** The most that the driver reads for the side files of one commit, if it has executors. */
  public abstract long ownSideBytes();

  abstract Builder toBuilder();

  @AutoValue.Builder
  abstract static class Builder {
    abstract Builder isAutomatic(boolean value);

    abstract Builder assumedProperties(Map<String, String> value);

    abstract Builder mode(SyncMode value);

    abstract Builder dryRun(boolean value);

    abstract Builder icebergMetadataFile(String value);

    abstract Builder commitLookup(RatifiedCommits.Lookup value);

    abstract Builder parquetTable(ParquetTable.Lookup value);

    abstract Builder writtenPartitions(Optional<Set<String>> value);

    abstract Builder catalogName(List<String> value);

    abstract Builder memoryLimit(long value);

    abstract Builder cluster(Cluster value);

    abstract Builder ownFooterLimit(int value);

    abstract Builder ownKeyLimit(int value);

    abstract Builder ownSideBytes(long value);

    abstract SyncRequest build();
  }
}
