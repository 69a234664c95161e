package org.apache.xtable.engine.parquet.keys;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.xtable.engine.parquet.keys.KeyColumn.Kind;
import org.jspecify.annotations.Nullable;

/** Turns the values of a key's column, as one file stores them, into their codes. */
final class StoredValues {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  private final Kind kind;
  private final PrimitiveTypeName stored;
  private final ColumnCodes codes;

  /** What a stored integer is multiplied by, to be in the key's unit of time. */
  private final long factor;

  StoredValues(KeyColumn column, PrimitiveType type, ColumnCodes codes) {
    this.kind = column.kind();
    this.stored = type.getPrimitiveTypeName();
    this.codes = codes;
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    this.factor = isTime() ? unit().convert(1, unitOf(annotation)) : 1;
    if (factor == 0 || isWideAndUnsigned(annotation) || !fits()) {
      throw new IncomparableKeyException(column);
    }
  }

  private boolean isTime() {
    return kind == Kind.MICROSECONDS || kind == Kind.NANOSECONDS;
  }

  private TimeUnit unit() {
    return kind == Kind.NANOSECONDS ? TimeUnit.NANOSECONDS : TimeUnit.MICROSECONDS;
  }

  private TimeUnit unitOf(@Nullable LogicalTypeAnnotation annotation) {
    if (annotation instanceof TimestampLogicalTypeAnnotation) {
      return unitOf(((TimestampLogicalTypeAnnotation) annotation).getUnit());
    }
    if (annotation instanceof TimeLogicalTypeAnnotation) {
      return unitOf(((TimeLogicalTypeAnnotation) annotation).getUnit());
    }
    return annotation instanceof DateLogicalTypeAnnotation ? TimeUnit.DAYS : unit();
  }

  private static TimeUnit unitOf(LogicalTypeAnnotation.TimeUnit unit) {
    switch (unit) {
      case MILLIS:
        return TimeUnit.MILLISECONDS;
      case MICROS:
        return TimeUnit.MICROSECONDS;
      default:
        return TimeUnit.NANOSECONDS;
    }
  }

  private static boolean isWideAndUnsigned(@Nullable LogicalTypeAnnotation annotation) {
    return annotation instanceof IntLogicalTypeAnnotation
        && !((IntLogicalTypeAnnotation) annotation).isSigned()
        && ((IntLogicalTypeAnnotation) annotation).getBitWidth() >= Integer.SIZE;
  }

  private boolean fits() {
    switch (stored) {
      case BOOLEAN:
        return kind == Kind.INTEGER;
      case INT32:
      case INT64:
        return kind != Kind.FLOATING && kind != Kind.BYTES;
      case INT96:
        return isTime();
      case FLOAT:
      case DOUBLE:
        return kind == Kind.FLOATING;
      default:
        return kind == Kind.BYTES || kind == Kind.SHORT_DECIMAL || kind == Kind.LONG_DECIMAL;
    }
  }

  boolean areIntegers() {
    return stored == PrimitiveTypeName.INT32 || stored == PrimitiveTypeName.INT64;
  }

  /** Reads plain integers straight from a page, several times as fast as Parquet's reader does. */
  IntSupplier ofPlainIntegers(ByteBuffer page) {
    ByteBuffer bytes = page.order(ByteOrder.LITTLE_ENDIAN);
    return stored == PrimitiveTypeName.INT32 ? () -> of(bytes.getInt()) : () -> of(bytes.getLong());
  }

  IntSupplier of(ValuesReader page) {
    switch (stored) {
      case BOOLEAN:
        return () -> codes.of(page.readBoolean() ? 1 : 0);
      case INT32:
        return () -> of(page.readInteger());
      case INT64:
        return () -> of(page.readLong());
      case FLOAT:
        return () -> ofFloating(page.readFloat());
      case DOUBLE:
        return () -> ofFloating(page.readDouble());
      default:
        return () -> of(page.readBytes());
    }
  }

  int of(Dictionary dictionary, int entry) {
    switch (stored) {
      case INT32:
        return of(dictionary.decodeToInt(entry));
      case INT64:
        return of(dictionary.decodeToLong(entry));
      case FLOAT:
        return ofFloating(dictionary.decodeToFloat(entry));
      case DOUBLE:
        return ofFloating(dictionary.decodeToDouble(entry));
      default:
        return of(dictionary.decodeToBinary(entry));
    }
  }

  private int of(long value) {
    return kind == Kind.LONG_DECIMAL
        ? ofUnscaled(BigInteger.valueOf(value))
        : codes.of(value * factor);
  }

  private int ofFloating(double value) {
    return codes.of(Double.doubleToLongBits(value));
  }

  private int of(Binary value) {
    if (kind == Kind.BYTES) {
      return codes.of(value);
    }
    if (stored == PrimitiveTypeName.INT96) {
      NanoTime time = NanoTime.fromBinary(value);
      return codes.of(
          unit().convert(time.getJulianDay() - JULIAN_DAY_OF_1970, TimeUnit.DAYS)
              + unit().convert(time.getTimeOfDayNanos(), TimeUnit.NANOSECONDS));
    }
    return ofUnscaled(new BigInteger(value.getBytes()));
  }

  private int ofUnscaled(BigInteger value) {
    return kind == Kind.SHORT_DECIMAL
        ? codes.of(value.longValueExact())
        : codes.of(Binary.fromConstantByteArray(value.toByteArray()));
  }

  /** Whether a key may lie between two bounds of Parquet's, given in its plain encoding. */
  boolean mayMatch(ByteBuffer least, ByteBuffer greatest) {
    if (kind == Kind.BYTES) {
      return codes.hasBetween(
          Binary.fromConstantByteBuffer(least), Binary.fromConstantByteBuffer(greatest));
    }
    return !areIntegers()
        || kind == Kind.LONG_DECIMAL
        || factor != 1
        || codes.hasBetween(integer(least), integer(greatest));
  }

  private long integer(ByteBuffer bound) {
    ByteBuffer bytes = bound.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    return stored == PrimitiveTypeName.INT32 ? bytes.getInt() : bytes.getLong();
  }
}
