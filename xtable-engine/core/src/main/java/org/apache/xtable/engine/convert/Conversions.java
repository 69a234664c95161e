package org.apache.xtable.engine.convert;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.xtable.engine.calendar.FileCalendar;
import org.apache.xtable.engine.calendar.JulianValues;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.TableSchema;
import org.jspecify.annotations.Nullable;

/**
 * Finds the conversion that a source's reader makes for one column of a file. Where some releases
 * of the reader fail and the others agree, it is that of the others.
 */
public final class Conversions {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private static final int DIGITS_OF_EVERY_INT = 10;
  private static final int DIGITS_OF_EVERY_LONG = 20;

  /** Turns a timestamp's milliseconds into microseconds. */
  public static final Conversion OF_MILLISECONDS =
      millis -> {
        try {
          return Math.multiplyExact((Long) millis, 1000L);
        } catch (ArithmeticException overflow) {
          throw new UnclearValueException("a timestamp is too far off to count its microseconds");
        }
      };

  private final TableSchema schema;
  private final PrimitiveType physical;
  private final FileCalendar calendar;

  public Conversions(TableSchema schema, PrimitiveType physical, FileCalendar calendar) {
    this.schema = schema;
    this.physical = physical;
    this.calendar = calendar;
  }

  /**
   * Empty if the source's reader fails on such a column, or if its releases disagree.
   *
   * @param stored the column's own type, if the model has it
   */
  public Optional<Conversion> of(Optional<DataType> stored, Field field) {
    DataType declared = field.type();
    Conversion conversion =
        stored.isPresent() ? between(stored.get(), declared) : ofUnsigned(declared);
    int width = field.charWidth();
    return Optional.ofNullable(conversion)
        .map(
            found ->
                width == 0 ? found : found.andThen(text -> CharPadding.pad((byte[]) text, width)));
  }

  /** The microseconds since 1970 that the twelve bytes stand for, in the file's own calendar. */
  public static long microsOfInt96(byte[] stored) {
    ByteBuffer parts = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
    long nanosOfDay = parts.getLong();
    return DAYS.toMicros(parts.getInt() - JULIAN_DAY_OF_1970) + NANOSECONDS.toMicros(nanosOfDay);
  }

  private boolean isHudis() {
    return schema.mayDrift(TableSchema.Drift.FLOATS_AS_TEXT);
  }

  private boolean isDeltas() {
    return schema.lookup().isSparks() && !isHudis();
  }

  private @Nullable Conversion between(DataType stored, DataType declared) {
    if (declared.isStandIn()) {
      boolean isSame = stored.equals(declared) || stored.equals(declared.plain());
      return isSame && !declared.isUnsupported() ? Conversion.NONE : null;
    }
    if (stored.isStandIn()) {
      // Spark fails on these logical types, or reads them only under a legacy setting.
      return null;
    }
    Conversion change = ofAnyReader(stored, declared);
    if (change == null) {
      change = isHudis() ? HudiCasts.of(stored, declared) : ofDeltaOrIceberg(stored, declared);
    }
    return change == null ? null : decoding(stored, declared).andThen(change);
  }

  /** Gives the stored type's own value, whatever its physical form, unit and calendar. */
  private Conversion decoding(DataType stored, DataType declared) {
    boolean isInt96 = physical.getPrimitiveTypeName() == PrimitiveTypeName.INT96;
    boolean isJulian = schema.lookup().isSparks() && calendar.isJulian(isInt96);
    switch (stored.kind()) {
      case DECIMAL:
        return value ->
            value instanceof byte[]
                ? new BigDecimal(new BigInteger((byte[]) value), stored.scale())
                : BigDecimal.valueOf(((Number) value).longValue(), stored.scale());
      case INT:
      case DATE:
        boolean isDay =
            declared.kind() == Kind.DATE
                || (stored.kind() == Kind.DATE
                    && (declared.kind() == Kind.TIMESTAMP_NTZ || declared.kind() == Kind.STRING));
        return isDay && isJulian ? day -> JulianValues.day((Integer) day) : Conversion.NONE;
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        if (declared.kind() == Kind.LONG) {
          return Conversion.NONE;
        }
        Conversion micros = isInt96 ? value -> microsOfInt96((byte[]) value) : toMicros();
        return isJulian && declared.kind() == Kind.TIMESTAMP ? micros.andThen(rebasing()) : micros;
      default:
        return Conversion.NONE;
    }
  }

  private Conversion toMicros() {
    return ((TimestampLogicalTypeAnnotation) physical.getLogicalTypeAnnotation()).getUnit()
            == TimeUnit.MILLIS
        ? OF_MILLISECONDS
        : Conversion.NONE;
  }

  private Conversion rebasing() {
    JulianValues values = new JulianValues(calendar.zone());
    return micros ->
        values
            .timestamp((Long) micros)
            .orElseThrow(
                () ->
                    new UnclearValueException(
                        "it has Julian timestamps from before 1900 that Spark converts by each reader's own time zone or Java release"));
  }

  private @Nullable Conversion ofAnyReader(DataType stored, DataType declared) {
    Kind from = stored.kind();
    switch (declared.kind()) {
      case BYTE:
        return from == Kind.INT ? value -> (int) ((Integer) value).byteValue() : null;
      case SHORT:
        return from == Kind.INT ? value -> (int) ((Integer) value).shortValue() : null;
      case LONG:
        if (from == Kind.INT) {
          return value -> ((Integer) value).longValue();
        }
        break;
      case DECIMAL:
        if (from == Kind.DECIMAL) {
          return stored.scale() == declared.scale() && stored.precision() <= declared.precision()
              ? Conversion.NONE
              : null;
        }
        break;
      case STRING:
        return from == Kind.STRING || from == Kind.BINARY ? Conversion.NONE : null;
      case BINARY:
        return from == Kind.STRING || from == Kind.BINARY || from == Kind.FIXED
            ? Conversion.NONE
            : null;
      case TIMESTAMP:
        return from == Kind.TIMESTAMP || from == Kind.TIMESTAMP_NTZ ? Conversion.NONE : null;
      default:
        break;
    }
    return stored.equals(declared) ? Conversion.NONE : null;
  }

  /** Hudi instead casts from the file's own type, and for a timestamp in the session's zone. */
  private @Nullable Conversion ofDeltaOrIceberg(DataType stored, DataType declared) {
    Kind from = stored.kind();
    Kind to = declared.kind();
    if (from == Kind.FLOAT && to == Kind.DOUBLE) {
      return value -> ((Float) value).doubleValue();
    }
    if ((from == Kind.INT && to == Kind.DATE)
        || (from == Kind.TIMESTAMP && to == Kind.TIMESTAMP_NTZ)) {
      return Conversion.NONE;
    }
    return isDeltas() ? ofSpark(stored, declared) : null;
  }

  /** Spark goes by a column's physical type, and since 4.0 makes all of Delta's widenings. */
  private @Nullable Conversion ofSpark(DataType stored, DataType declared) {
    Kind from = stored.kind();
    switch (declared.kind()) {
      case INT:
        return from == Kind.DATE ? Conversion.NONE : null;
      case LONG:
        boolean isTime = from == Kind.TIMESTAMP || from == Kind.TIMESTAMP_NTZ;
        return isTime && physical.getPrimitiveTypeName() == PrimitiveTypeName.INT64
            ? Conversion.NONE
            : null;
      case DOUBLE:
        return from == Kind.INT ? value -> ((Integer) value).doubleValue() : null;
      case TIMESTAMP_NTZ:
        return from == Kind.DATE ? day -> DAYS.toMicros((Integer) day) : null;
      case DECIMAL:
        return toWiderDecimal(stored, declared);
      default:
        return null;
    }
  }

  private static @Nullable Conversion toWiderDecimal(DataType stored, DataType declared) {
    int scale = declared.scale();
    int wholeDigits = declared.precision() - scale;
    if (stored.kind() == Kind.DECIMAL) {
      return scale >= stored.scale() && wholeDigits >= stored.precision() - stored.scale()
          ? value -> ((BigDecimal) value).setScale(scale)
          : null;
    }
    return (stored.kind() == Kind.INT && wholeDigits >= DIGITS_OF_EVERY_INT)
            || (stored.kind() == Kind.LONG && wholeDigits >= DIGITS_OF_EVERY_LONG)
        ? value -> BigDecimal.valueOf(((Number) value).longValue()).setScale(scale)
        : null;
  }

  /** Spark reads each unsigned integer as the next wider type. */
  private @Nullable Conversion ofUnsigned(DataType declared) {
    LogicalTypeAnnotation annotation = physical.getLogicalTypeAnnotation();
    if (!isDeltas() || !(annotation instanceof IntLogicalTypeAnnotation)) {
      return null;
    }
    switch (((IntLogicalTypeAnnotation) annotation).getBitWidth()) {
      case Long.SIZE:
        return declared.equals(DataType.decimal(DIGITS_OF_EVERY_LONG, 0))
            ? value -> new BigDecimal(Long.toUnsignedString((Long) value))
            : null;
      case Integer.SIZE:
        return declared.kind() == Kind.LONG
            ? value -> Integer.toUnsignedLong((Integer) value)
            : null;
      default:
        return ofAnyReader(DataType.of(Kind.INT), declared);
    }
  }
}
