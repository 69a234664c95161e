package org.apache.xtable.engine.format.delta.read;

import static java.util.stream.Collectors.toSet;

import java.util.Set;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.parquet.DoubtedColumns;

/**
 * The columns whose statistics some Delta writer gets wrong. An add action does not name its
 * writer, so these are distrusted in every table.
 */
final class UntrustedStatistics {
  /** delta-rs turns decimals into doubles, which keep this many digits. */
  private static final int DIGITS_OF_A_DOUBLE = 15;

  /**
   * With default settings, no writer starts a second row group by row count before this many rows.
   */
  private static final long ROWS_OF_ONE_GROUP = 65_536;

  private final DoubtedColumns always;
  private final DoubtedColumns inSeveralRowGroups;
  private final DoubtedColumns besideVector;

  UntrustedStatistics(TableDefinition definition) {
    // Arrow's writers leave NaN out of a maximum, but Spark sorts NaN above all numbers.
    Predicate<DataType> isInexact =
        type ->
            type.isFloatingPoint()
                || (type.kind() == DataType.Kind.DECIMAL && type.precision() > DIGITS_OF_A_DOUBLE);
    this.always = storedColumns(definition, isInexact);
    // Parquet stores no bounds for a row group with very long text. delta-rs then takes the
    // file's bounds from the other row groups, so they can be too narrow.
    this.inSeveralRowGroups =
        storedColumns(definition, isInexact.or(type -> type.kind() == DataType.Kind.STRING));
    // The protocol lets bounds leave out deleted rows, but RESTORE can bring those rows back.
    this.besideVector = storedColumns(definition, type -> true);
  }

  private static DoubtedColumns storedColumns(TableDefinition table, Predicate<DataType> types) {
    Set<ColumnPath> partitionColumns =
        table.partitioning().stream().map(PartitionField::column).collect(toSet());
    return DoubtedColumns.ofTypes(table.schema(), types).without(partitionColumns);
  }

  DoubtedColumns of(long rows, boolean hasVector) {
    if (hasVector) {
      return besideVector;
    }
    return rows > ROWS_OF_ONE_GROUP ? inSeveralRowGroups : always;
  }
}
