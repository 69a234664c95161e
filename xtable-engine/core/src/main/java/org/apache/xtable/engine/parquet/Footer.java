package org.apache.xtable.engine.parquet;

import java.util.Optional;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.footer.ColumnSummary;
import org.apache.xtable.engine.parquet.footer.RowGroups;
import org.jspecify.annotations.Nullable;

/** A parsed Parquet footer: the file's schema, properties, row count and statistics. */
public final class Footer {
  private final FooterLayout layout;
  private final RowGroups rowGroups;
  private final int storedBytes;

  Footer(FooterLayout layout, byte[] footer) {
    this.layout = layout;
    this.rowGroups = new RowGroups(footer, layout.leaves);
    this.storedBytes = footer.length;
  }

  /** The root of the file's schema. */
  public StoredColumn columns() {
    return layout.columns;
  }

  /** One of the key-value pairs that the writer left. Those of Hudi's index of keys are empty. */
  public Optional<String> property(String key) {
    return Optional.ofNullable(layout.properties.get(key));
  }

  /** Whether a probe that goes by bounds finds a value. Empty if the statistics do not tell. */
  Optional<Boolean> answer(ValueProbe probe) {
    ColumnSummary column = summary(layout.leaves.numberOf(probe.parquetPath()));
    if (column == null) {
      return probe.isOfTime() && recordCount() == 0 ? Optional.of(false) : Optional.empty();
    }
    if (!probe.isOfTime()) {
      boolean isFound =
          column.hasValues()
              && (probe.matchesBound(column.least()) || probe.matchesBound(column.greatest()));
      return isFound ? Optional.of(true) : Optional.empty();
    }
    if (column.lacksBounds()) {
      return Optional.empty();
    }
    if (!column.hasValues()) {
      return Optional.of(false);
    }
    long least = ((Number) column.least()).longValue();
    long greatest = ((Number) column.greatest()).longValue();
    if (probe.passesAll(least, greatest)) {
      return Optional.of(false);
    }
    return probe.matches(least) || probe.matches(greatest) ? Optional.of(true) : Optional.empty();
  }

  @Nullable ColumnSummary summary(int leaf) {
    return rowGroups.column(leaf);
  }

  /** The length of the footer as it was read. */
  int storedBytes() {
    return storedBytes;
  }

  public long recordCount() {
    return rowGroups.recordCount();
  }

  /** The statistics of the columns that the file holds, found as the source's reader finds them. */
  public FileMetrics metrics(TableSchema schema) {
    return layout.metricsOf(schema).of(this);
  }
}
