package org.apache.xtable.engine.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one column in one file, deleted rows included. Bounds may be wider than the real
 * values, but never narrower. Spark sorts NaN highest, so a floating-point column has an upper
 * bound only if it holds no NaN.
 */
public final class ColumnStatistics {
  private final @Nullable Value lower;
  private final @Nullable Value upper;
  private final @Nullable Long nullCount;

  private ColumnStatistics(@Nullable Value lower, @Nullable Value upper, @Nullable Long nullCount) {
    this.lower = lower;
    this.upper = upper;
    this.nullCount = nullCount;
  }

  /** Null stands for unknown. A NaN bound is dropped, and a zero is widened to cover both signs. */
  public static ColumnStatistics of(
      DataType type, @Nullable Value lower, @Nullable Value upper, @Nullable Long nullCount) {
    return type.isFloatingPoint()
        ? new ColumnStatistics(floatingBound(lower, -0.0), floatingBound(upper, 0.0), nullCount)
        : new ColumnStatistics(lower, upper, nullCount);
  }

  private static @Nullable Value floatingBound(@Nullable Value bound, double zero) {
    if (bound == null || Double.isNaN(bound.asDouble())) {
      return null;
    }
    return bound.asDouble() == 0 ? Value.ofDouble(zero) : bound;
  }

  /** Its estimated size on the heap, including its entry in a map. */
  long heapBytes() {
    return 96 + (lower == null ? 0 : lower.heapBytes()) + (upper == null ? 0 : upper.heapBytes());
  }

  public Optional<Value> lower() {
    return Optional.ofNullable(lower);
  }

  public Optional<Value> upper() {
    return Optional.ofNullable(upper);
  }

  public Optional<Long> nullCount() {
    return Optional.ofNullable(nullCount);
  }
}
