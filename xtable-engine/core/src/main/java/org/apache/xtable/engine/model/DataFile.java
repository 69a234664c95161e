package org.apache.xtable.engine.model;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** A Parquet file that belongs to a version of a table. */
public final class DataFile {
  /** The estimated heap for a file's path, partition, deletes and source entry, without metrics. */
  private static final long BYTES_WITHOUT_METRICS = 2000;

  private static final long BYTES_PER_FINDING = 48;

  private final Location location;
  private final long size;
  private final long modificationTime;
  private final Supplier<Partition> partitionSupplier;
  private final @Nullable RowDeletes deletes;
  private Supplier<FileMetrics> metricsSupplier;
  private final boolean hasMetricsInFooter;
  private @Nullable Partition partition;
  private @Nullable FileMetrics metrics;
  private long heapBytes;
  private volatile @Nullable Layout layout;
  private @Nullable KeyDeletes keyDeletes;
  private @Nullable OtherRows otherRows;
  private @Nullable TableSchema ownSchema;
  private boolean mayLeaveOutColumns;
  private String stamp = "";
  private final Map<Search, Boolean> findings = new ConcurrentHashMap<>(0);

  /** A search of a file's values. Only the package {@code parquet} looks inside. */
  public interface Search {}

  /** Deletes that name rows by their keys. Only the source's own resolver looks inside. */
  public interface KeyDeletes {
    long heapBytes();
  }

  /**
   * Rows that no mirror can take from a Parquet file of the source, and that a side file has to
   * hold. A source gives them only under the setting {@code sideFiles}, and a target never sees
   * them.
   */
  public interface OtherRows extends Serializable {
    /** Any text that changes whenever the rows do, and is the same in every process. */
    String id();

    /** The size of what has to be read, which also serves as a guess at the side file's. */
    long bytes();

    /**
     * True if these are all of the file's rows, in its order, as it is no Parquet file or does not
     * exist. False if they take the place of some of its rows.
     */
    boolean replaceTheFile();

    /** Whether the source lists the same file once more, which its log of changes cannot tell. */
    default boolean repeatAnotherEntry() {
      return false;
    }
  }

  /** The columns that a file's footer declares. Only the package {@code parquet} looks inside. */
  public interface Layout {
    long heapBytes();
  }

  /** The metrics are computed on first use. */
  public DataFile(
      Location location,
      long size,
      long modificationTime,
      Partition partition,
      @Nullable RowDeletes deletes,
      Supplier<FileMetrics> metrics) {
    this(location, size, modificationTime, () -> partition, deletes, metrics, false);
  }

  private DataFile(
      Location location,
      long size,
      long modificationTime,
      Supplier<Partition> partition,
      @Nullable RowDeletes deletes,
      Supplier<FileMetrics> metrics,
      boolean hasMetricsInFooter) {
    this.location = location;
    this.size = size;
    this.modificationTime = modificationTime;
    this.partitionSupplier = partition;
    this.deletes = deletes;
    this.metricsSupplier = metrics;
    this.hasMetricsInFooter = hasMetricsInFooter;
  }

  /** A file whose metrics, and perhaps partition, come from its footer, which is read ahead. */
  public static DataFile describedByFooter(
      Location location,
      long size,
      long modificationTime,
      Supplier<Partition> partition,
      @Nullable RowDeletes deletes,
      Supplier<FileMetrics> metrics) {
    return new DataFile(location, size, modificationTime, partition, deletes, metrics, true);
  }

  public boolean hasMetricsInFooter() {
    return hasMetricsInFooter;
  }

  /** Present once the footer has been read. It travels with the file to each mirror's thread. */
  public Optional<Layout> layout() {
    return Optional.ofNullable(layout);
  }

  public void remember(Layout fromFooter) {
    layout = fromFooter;
  }

  /** Whether a search found a value. Empty until it has run. It too travels with the file. */
  public Optional<Boolean> finding(Search search) {
    return Optional.ofNullable(findings.get(search));
  }

  public void remember(Search search, boolean found) {
    findings.put(search, found);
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
    if (partition == null) {
      partition = partitionSupplier.get();
    }
    return partition;
  }

  /** Must not be asked of a file that has {@link #keyDeletes}. */
  public Optional<RowDeletes> deletes() {
    if (keyDeletes != null) {
      throw new IllegalStateException("The deletes of " + location + " are not resolved");
    }
    return Optional.ofNullable(deletes);
  }

  /** Present until the file's deletes are resolved to positions, which a target never sees. */
  public Optional<KeyDeletes> keyDeletes() {
    return Optional.ofNullable(keyDeletes);
  }

  /** A copy whose deletes have yet to be resolved. */
  public DataFile withKeyDeletes(KeyDeletes unresolved) {
    DataFile copy = withDeletes(Optional.empty());
    copy.keyDeletes = unresolved;
    return copy;
  }

  /** A copy that has just these deletes. */
  public DataFile withDeletes(Optional<RowDeletes> resolved) {
    DataFile copy =
        new DataFile(
            location,
            size,
            modificationTime,
            partitionSupplier,
            resolved.orElse(null),
            metricsSupplier,
            hasMetricsInFooter);
    copy.metrics = metrics;
    copy.layout = layout;
    copy.otherRows = otherRows;
    copy.ownSchema = ownSchema;
    copy.mayLeaveOutColumns = mayLeaveOutColumns;
    copy.stamp = stamp;
    copy.findings.putAll(findings);
    return copy;
  }

  public Optional<OtherRows> otherRows() {
    return Optional.ofNullable(otherRows);
  }

  /** Whether the location is that of a Parquet file, whose footer can be read. */
  public boolean isParquet() {
    return otherRows == null || !otherRows.replaceTheFile();
  }

  /** A copy that has just these other rows. */
  public DataFile withOtherRows(Optional<OtherRows> rows) {
    DataFile copy = withDeletes(Optional.ofNullable(deletes));
    copy.keyDeletes = keyDeletes;
    copy.otherRows = rows.orElse(null);
    return copy;
  }

  /** Present for a side file: its columns, each with the one name under which it is stored. */
  public Optional<TableSchema> ownSchema() {
    return Optional.ofNullable(ownSchema);
  }

  /** A copy that is known to be a side file. */
  public DataFile withOwnSchema(TableSchema schema) {
    DataFile copy = withDeletes(deletes());
    copy.ownSchema = schema;
    return copy;
  }

  /** Whether this is a side file of rows whose source may hold columns that no field reads yet. */
  public boolean mayLeaveOutColumns() {
    return mayLeaveOutColumns;
  }

  public DataFile leavingOutColumns(boolean may) {
    DataFile copy = withDeletes(deletes());
    copy.mayLeaveOutColumns = may;
    return copy;
  }

  /** Tells this file from others that had its path. Empty for a source that never reuses a path. */
  public String stamp() {
    return stamp;
  }

  public DataFile withStamp(String text) {
    DataFile copy = withDeletes(deletes());
    copy.stamp = text;
    return copy;
  }

  public FileMetrics metrics() {
    if (metrics == null) {
      // The metrics leave out partition columns, so fail here if the partition cannot be read.
      partition();
      FileMetrics parsed = metricsSupplier.get();
      // Lets go of the text that they were parsed from.
      metricsSupplier = () -> parsed;
      metrics = parsed;
    }
    return metrics;
  }

  /** Its estimated size on the heap. This parses its metrics, unless they are in its footer. */
  public long heapBytes() {
    if (hasMetricsInFooter && metrics == null) {
      return BYTES_WITHOUT_METRICS;
    }
    if (heapBytes == 0) {
      long bytes = BYTES_WITHOUT_METRICS + (keyDeletes == null ? 0 : keyDeletes.heapBytes());
      for (ColumnStatistics column : metrics().columns().values()) {
        bytes += column.heapBytes();
      }
      heapBytes = bytes;
    }
    return heapBytes + BYTES_PER_FINDING * findings.size();
  }

  /** An upper limit on the heap that its deleted positions take while a target writes them. */
  public long mostBytesOfDeletes() {
    return deletes == null && keyDeletes == null ? 0 : metrics().recordCount() / 2;
  }

  /** Whether any row is left once these positions are deleted. */
  public boolean hasRowsBeside(Optional<Roaring64NavigableMap> deleted) {
    long rows = metrics().recordCount();
    return rows > 0 && deleted.map(positions -> positions.rankLong(rows - 1) < rows).orElse(true);
  }
}
