package org.apache.xtable.engine.format.paimon.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.convert.CharPadding;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.StringBounds;
import org.jspecify.annotations.Nullable;

/** Those of Paimon's casts between scalar types whose results are the same for every reader. */
final class Casts {
  private static final List<Kind> INTEGERS = List.of(Kind.BYTE, Kind.SHORT, Kind.INT, Kind.LONG);

  /** Converts a value that is not null. */
  interface Cast {
    @Nullable Object apply(Object value);
  }

  private Casts() {}

  /** Whether no value changes, and the formats' own rules for wider types apply. */
  static boolean keepsValues(Column from, Column to) {
    if (!from.isSupported()) {
      return false;
    }
    if (from.kind() != to.kind()) {
      return (from.kind() == Kind.FLOAT && to.kind() == Kind.DOUBLE)
          || (INTEGERS.contains(from.kind())
              && INTEGERS.indexOf(from.kind()) < INTEGERS.indexOf(to.kind()));
    }
    if (to.kind() == Kind.STRING || to.kind() == Kind.BINARY) {
      // Writers need not keep to a length, and only a cast cuts their values.
      return from.typeName().equals(to.typeName())
          || (to.size() == Column.UNLIMITED && !to.isPadded());
    }
    return from.scale() == to.scale() && from.size() <= to.size();
  }

  /** Empty for a cast that depends on the reader's time zone or Java release, or that parses. */
  static Optional<Cast> between(Column from, Column to) {
    if (from.kind() == to.kind() && keepsValues(from, to)) {
      return Optional.of(value -> value);
    }
    boolean isInteger = INTEGERS.contains(from.kind());
    boolean isDecimal = from.kind() == Kind.DECIMAL;
    Cast cast = null;
    if (to.kind() == Kind.DECIMAL && (isInteger || isDecimal)) {
      cast = value -> fitted(decimalOf(value), to);
    } else if (to.kind() == Kind.STRING && (isInteger || isDecimal)) {
      cast = value -> fittedText(decimalOf(value).toPlainString().getBytes(UTF_8), to);
    } else if (to.kind() == Kind.STRING && from.kind() == Kind.STRING && from.isSupported()) {
      cast = value -> fittedText((byte[]) value, to);
    } else if (to.kind() == Kind.BINARY && from.kind() == Kind.BINARY) {
      cast =
          value ->
              Arrays.copyOf(
                  (byte[]) value,
                  to.isPadded() ? to.size() : Math.min(to.size(), ((byte[]) value).length));
    } else if (isPrimitiveNumber(from) && isPrimitiveNumber(to)) {
      cast = value -> numberAs((Number) value, to.kind());
    }
    return Optional.ofNullable(cast);
  }

  static boolean isPrimitiveNumber(Column column) {
    return INTEGERS.contains(column.kind())
        || column.kind() == Kind.FLOAT
        || column.kind() == Kind.DOUBLE;
  }

  /** Narrows and widens as Java does. */
  static Object numberAs(Number number, Kind kind) {
    switch (kind) {
      case BYTE:
        return (int) number.byteValue();
      case SHORT:
        return (int) number.shortValue();
      case INT:
        return number.intValue();
      case LONG:
        return number.longValue();
      case FLOAT:
        return number.floatValue();
      default:
        return number.doubleValue();
    }
  }

  private static BigDecimal decimalOf(Object number) {
    return number instanceof BigDecimal
        ? (BigDecimal) number
        : BigDecimal.valueOf(((Number) number).longValue());
  }

  /** Paimon gives a null for a number that is too large, which it does not mark as one. */
  static BigDecimal fitted(BigDecimal number, Column to) {
    BigDecimal rounded = number.setScale(to.scale(), RoundingMode.HALF_UP);
    if (rounded.precision() > to.size()) {
      throw Holds.UNCLEAR_VALUES
          .held(to.name(), "a data file", "a number is too large for " + to.typeName())
          .with(Remedy.outsideSql("Change the column to a type that holds all of its values."));
    }
    return rounded;
  }

  private static byte[] fittedText(byte[] bytes, Column to) {
    String text = new String(bytes, UTF_8);
    if (!Arrays.equals(text.getBytes(UTF_8), bytes)) {
      throw Holds.UNCLEAR_VALUES.held(to.name(), "a data file", "a value to be cut is not UTF-8");
    }
    String cut = StringBounds.prefix(text, to.size());
    return (to.isPadded() ? CharPadding.pad(cut, to.size()) : cut).getBytes(UTF_8);
  }
}
