package org.apache.xtable.engine.parquet;

import static java.util.stream.Collectors.toUnmodifiableSet;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.TableSchema;

/** Columns whose statistics come from the footer, as the source's metadata may be wrong. */
public final class DoubtedColumns {
  public static final DoubtedColumns NONE = new DoubtedColumns(Set.of());

  private final Set<ColumnPath> columns;

  private DoubtedColumns(Set<ColumnPath> columns) {
    this.columns = columns;
  }

  public static DoubtedColumns ofTypes(TableSchema schema, Predicate<DataType> isDoubted) {
    return new DoubtedColumns(
        schema.scalarFields().entrySet().stream()
            .filter(column -> isDoubted.test(column.getValue().type()))
            .map(Map.Entry::getKey)
            .collect(toUnmodifiableSet()));
  }

  public DoubtedColumns without(Set<ColumnPath> others) {
    Set<ColumnPath> rest = new HashSet<>(columns);
    rest.removeAll(others);
    return new DoubtedColumns(rest);
  }

  public boolean isEmpty() {
    return columns.isEmpty();
  }

  /** Gives each doubted column the statistics of the footer, or none if that has none. */
  public FileMetrics settle(FileMetrics claimed, Map<ColumnPath, ColumnStatistics> inFooter) {
    if (columns.isEmpty()) {
      return claimed;
    }
    Map<ColumnPath, ColumnStatistics> settled = new HashMap<>(claimed.columns());
    columns.forEach(column -> settled.compute(column, (path, claim) -> inFooter.get(path)));
    return new FileMetrics(claimed.recordCount(), settled);
  }
}
