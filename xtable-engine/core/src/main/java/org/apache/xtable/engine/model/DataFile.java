package org.apache.xtable.engine.model;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** A live Parquet file. */
public final class DataFile {
  private final Location location;
  private final long size;
  private final long modificationTime;
  private final Partition partition;
  private final @Nullable RowDeletes deletes;
  private final Supplier<FileMetrics> metricsSupplier;
  private @Nullable FileMetrics metrics;
  private boolean hasMetricsInFooter;

  /** The metrics are computed on first use, as a comparison skips most files. */
  public DataFile(
      Location location,
      long size,
      long modificationTime,
      Partition partition,
      @Nullable RowDeletes deletes,
      Supplier<FileMetrics> metrics) {
    this.location = location;
    this.size = size;
    this.modificationTime = modificationTime;
    this.partition = partition;
    this.deletes = deletes;
    this.metricsSupplier = metrics;
  }

  /** Notes that computing the metrics reads the file's footer, so that it can be read ahead. */
  public DataFile withMetricsInFooter() {
    DataFile copy =
        new DataFile(location, size, modificationTime, partition, deletes, metricsSupplier);
    copy.hasMetricsInFooter = true;
    return copy;
  }

  public boolean hasMetricsInFooter() {
    return hasMetricsInFooter;
  }

  public Location location() {
    return location;
  }

  public long size() {
    return size;
  }

  /** In milliseconds since 1970. The time of a commit stands in where the source keeps none. */
  public long modificationTime() {
    return modificationTime;
  }

  public Partition partition() {
    return partition;
  }

  public Optional<RowDeletes> deletes() {
    return Optional.ofNullable(deletes);
  }

  public FileMetrics metrics() {
    if (metrics == null) {
      metrics = metricsSupplier.get();
    }
    return metrics;
  }

  /** Whether any row is left once these positions are deleted. */
  public boolean hasRowsBeside(Optional<Roaring64NavigableMap> deleted) {
    long rows = metrics().recordCount();
    return rows > 0 && deleted.map(positions -> positions.rankLong(rows - 1) < rows).orElse(true);
  }
}
