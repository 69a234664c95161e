package org.apache.xtable.engine.parquet.footer;

import org.apache.parquet.column.statistics.Statistics;
import org.jspecify.annotations.Nullable;

/** What the chunks of one column say together. */
public final class ColumnSummary {
  private final Statistics<?> merged;
  private int lastRowGroup;
  private boolean lacksBounds;
  private boolean lacksNullCount;

  ColumnSummary(int rowGroup, Statistics<?> first, long values) {
    this.merged = first;
    this.lastRowGroup = -1;
    note(rowGroup, first, values);
  }

  void add(int rowGroup, Statistics<?> part, long values) {
    note(rowGroup, part, values);
    merged.mergeStatistics(part);
  }

  /** Nothing is known of a column that does not have exactly one chunk in each row group. */
  void requireLastRowGroup(int rowGroup) {
    if (lastRowGroup != rowGroup) {
      lacksBounds = true;
      lacksNullCount = true;
    }
  }

  private void note(int rowGroup, Statistics<?> part, long values) {
    requireLastRowGroup(rowGroup - 1);
    lastRowGroup = rowGroup;
    lacksNullCount |= !part.isNumNullsSet();
    lacksBounds |= !part.hasNonNullValue() && part.getNumNulls() != values;
  }

  /** Whether some chunk may hold values outside {@link #least} and {@link #greatest}. */
  public boolean lacksBounds() {
    return lacksBounds;
  }

  /** Whether any chunk has bounds. Only then may they be asked for. */
  public boolean hasValues() {
    return merged.hasNonNullValue();
  }

  public Comparable<?> least() {
    return merged.genericGetMin();
  }

  public Comparable<?> greatest() {
    return merged.genericGetMax();
  }

  public @Nullable Long nullCount() {
    return lacksNullCount ? null : merged.getNumNulls();
  }
}
