package org.apache.xtable.engine.parquet;

import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.LimitReason;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.PartitionField;

/** How the readers of one mirror get rows from a Parquet file. Each target has one model of it. */
public interface MirrorReader {
  ColumnFinder finder(StoredColumn file);

  /** Whether the column's value comes from a partition, whatever the file holds. */
  boolean takesFromPartition(ColumnPath column);

  /** The columns that this reader would not find in a file, and that hold only nulls there. */
  default Set<ColumnPath> unreadNulls(DataFile file, StoredColumn stored) {
    return Set.of();
  }

  /** Whether the reader is Spark's own for Parquet, which alone converts them. */
  boolean convertsJulianDates();

  /** Throws if filters on the column reach Parquet, which would then skip rows that match them. */
  default void requireUnfiltered(StoredColumn stored, ColumnPath column, HeldException hold) {
    throw hold;
  }

  /** Whether some reader shifts a nested variant's values after each row that lacks its parent. */
  default boolean misplacesNestedVariants() {
    return false;
  }

  /**
   * The exception for a field that this reader would take from another column than the source's
   * does. If {@code ownRemedy} is present it must be used, because a rewrite would lose values.
   */
  RuntimeException misread(
      DataFile file, StoredColumn stored, ColumnPath column, Optional<Remedy> ownRemedy);

  /**
   * The exception for a file whose value of a column is only in a partition that this reader lacks.
   */
  default RuntimeException needsPartition(PartitionField field, HeldException hold) {
    return hold;
  }

  /** Throws if the reader finds the right columns, and still fails on them or changes a value. */
  void requireReadable(DataFile file, StoredColumn stored, ColumnBinding binding);

  /** Reports the columns of an accepted file on which some reader of the mirror fails loudly. */
  default void findLimits(
      DataFile file, ColumnBinding binding, BiConsumer<LimitReason, ColumnPath> found) {}
}
