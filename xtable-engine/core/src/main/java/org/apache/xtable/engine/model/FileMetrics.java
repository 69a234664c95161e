package org.apache.xtable.engine.model;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A file's row count, deleted rows included, and its columns' statistics. */
public final class FileMetrics {
  private final long recordCount;
  private final Map<ColumnPath, ColumnStatistics> columns;

  public FileMetrics(long recordCount, Map<ColumnPath, ColumnStatistics> columns) {
    this.recordCount = recordCount;
    this.columns = Collections.unmodifiableMap(columns);
  }

  public long recordCount() {
    return recordCount;
  }

  /** Keyed by paths among {@link TableSchema#scalarFields}. Any column may be missing. */
  public Map<ColumnPath, ColumnStatistics> columns() {
    return columns;
  }

  /** Whether the statistics prove that no row has a value in the column. */
  public boolean hasOnlyNulls(ColumnPath column) {
    Optional<Long> nullCount =
        Optional.ofNullable(columns.get(column)).flatMap(ColumnStatistics::nullCount);
    return recordCount == 0 || nullCount.equals(Optional.of(recordCount));
  }

  /**
   * The file's partition by one field, if the statistics prove that all rows are in one.
   *
   * @param transform the field's function, which must keep the order of values
   */
  public Optional<Partition> partitionBy(PartitionField field, UnaryOperator<Value> transform) {
    Optional<ColumnStatistics> column = Optional.ofNullable(columns.get(field.column()));
    Optional<Long> nullCount = column.flatMap(ColumnStatistics::nullCount);
    Optional<Value> lower = column.flatMap(ColumnStatistics::lower).map(transform);
    if (hasOnlyNulls(field.column())) {
      return Optional.of(Partition.of(List.of(field), List.of(Optional.empty())));
    }
    boolean hasOneValue =
        nullCount.equals(Optional.of(0L))
            && lower.isPresent()
            && lower.equals(column.flatMap(ColumnStatistics::upper).map(transform));
    return hasOneValue
        ? Optional.of(Partition.of(List.of(field), List.of(lower)))
        : Optional.empty();
  }
}
