package org.apache.xtable.engine.format.iceberg.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Value;
import org.jspecify.annotations.Nullable;

/** Converts between the model's values and the objects that Iceberg holds. */
public final class IcebergValues {
  /** The types without parameters that both the model and Iceberg have. */
  public static final Map<Kind, Type> SIMPLE_TYPES =
      Map.of(
          Kind.BOOLEAN, Types.BooleanType.get(),
          Kind.INT, Types.IntegerType.get(),
          Kind.LONG, Types.LongType.get(),
          Kind.FLOAT, Types.FloatType.get(),
          Kind.DOUBLE, Types.DoubleType.get(),
          Kind.STRING, Types.StringType.get(),
          Kind.BINARY, Types.BinaryType.get(),
          Kind.DATE, Types.DateType.get(),
          Kind.TIMESTAMP, Types.TimestampType.withZone(),
          Kind.TIMESTAMP_NTZ, Types.TimestampType.withoutZone());

  private IcebergValues() {}

  public static Value toModel(Object value) {
    if (value instanceof Boolean) {
      return Value.ofBoolean((Boolean) value);
    }
    if (value instanceof BigDecimal) {
      return Value.ofDecimal((BigDecimal) value);
    }
    if (value instanceof Float || value instanceof Double) {
      return Value.ofDouble(((Number) value).doubleValue());
    }
    if (value instanceof Number) {
      return Value.ofLong(((Number) value).longValue());
    }
    if (value instanceof UUID) {
      return Value.ofBytes(UUIDUtil.convert((UUID) value));
    }
    if (value instanceof ByteBuffer) {
      return Value.ofBytes(ByteBuffers.toByteArray((ByteBuffer) value));
    }
    return value instanceof byte[]
        ? Value.ofBytes((byte[]) value)
        : Value.ofString(value.toString());
  }

  /** Returns null if the bytes are not a value of the type, such as text cut inside a character. */
  public static @Nullable Value fromBound(Type type, byte[] bytes) {
    if (type.typeId() == Type.TypeID.STRING) {

      // Iceberg's own decoder is slow.
      String text = new String(bytes, UTF_8);
      boolean isWhole = text.indexOf('\uFFFD') < 0 || Arrays.equals(text.getBytes(UTF_8), bytes);
      return isWhole ? Value.ofString(text) : null;
    }
    return fits(type, bytes.length)
        ? toModel(Conversions.fromByteBuffer(type, ByteBuffer.wrap(bytes)))
        : null;
  }

  /** Whether a bound has its type's length, or a shorter one from before its column was widened. */
  public static boolean fits(Type type, int length) {
    switch (type.typeId()) {
      case BOOLEAN:
        return length == 1;
      case INTEGER:
      case DATE:
      case FLOAT:
        return length == Integer.BYTES;
      case LONG:
      case DOUBLE:
        return length == Integer.BYTES || length == Long.BYTES;
      case UUID:
        // Java orders UUIDs as signed numbers and Parquet as bytes, so a bound may be of either.
        return false;
      case TIME:
      case TIMESTAMP_NANO:
      case TIMESTAMP:
        // A bound of four bytes counts days: it was written while the column was a date.
        return length == Long.BYTES;
      default:
        return length > 0;
    }
  }

  public static Object toIceberg(Type type, Value value) {
    switch (type.typeId()) {
      case BOOLEAN:
        return value.asBoolean();
      case INTEGER:
      case DATE:
        return Math.toIntExact(value.asLong());
      case FLOAT:
        return (float) value.asDouble();
      case DOUBLE:
        return value.asDouble();
      case DECIMAL:
        return value.asDecimal();
      case STRING:
        return value.asString();
      case BINARY:
      case FIXED:
        return ByteBuffer.wrap(value.asBytes());
      default:
        return value.asLong();
    }
  }
}
