package org.apache.xtable.engine.format.paimon.table;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Paimon's order of values, in the form that {@link BinaryRow} gives them. Nulls come first. */
public final class ValueOrder {
  private ValueOrder() {}

  /** Floats are left out, as Paimon's comparators disagree on NaN and on the sign of zero. */
  public static boolean covers(List<Column> columns) {
    return columns.stream()
        .map(column -> column.toField().type())
        .allMatch(type -> type.isScalar() && !type.isFloatingPoint() && !type.isUnsupported());
  }

  /** Compares the values at each place in turn. */
  public static int compareRows(@Nullable Object[] left, @Nullable Object[] right) {
    return Arrays.compare(left, right, ValueOrder::compare);
  }

  public static int compare(@Nullable Object left, @Nullable Object right) {
    if (left == null || right == null) {
      return Boolean.compare(left != null, right != null);
    }
    if (left instanceof byte[]) {
      return Arrays.compareUnsigned((byte[]) left, (byte[]) right);
    }
    if (left instanceof BigDecimal) {
      return ((BigDecimal) left).compareTo((BigDecimal) right);
    }
    if (left instanceof Float || left instanceof Double) {
      return Double.compare(((Number) left).doubleValue(), ((Number) right).doubleValue());
    }
    return left instanceof Boolean
        ? Boolean.compare((Boolean) left, (Boolean) right)
        : Long.compare(((Number) left).longValue(), ((Number) right).longValue());
  }
}
