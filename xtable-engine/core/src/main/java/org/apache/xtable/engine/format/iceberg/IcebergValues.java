package org.apache.xtable.engine.format.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.xtable.engine.model.Value;

/** Converts between the model's values and the objects that Iceberg holds. */
final class IcebergValues {
  private IcebergValues() {}

  static Value toModel(Object value) {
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
    if (value instanceof ByteBuffer) {
      return Value.ofBytes(ByteBuffers.toByteArray((ByteBuffer) value));
    }
    return value instanceof byte[]
        ? Value.ofBytes((byte[]) value)
        : Value.ofString(value.toString());
  }

  /** Text is decoded by Iceberg only where it may be malformed, since its decoder is slow. */
  static Value fromBound(Type type, ByteBuffer bound) {
    if (type.typeId() == Type.TypeID.STRING) {
      String text = new String(ByteBuffers.toByteArray(bound), UTF_8);
      if (text.indexOf('\uFFFD') < 0) {
        return Value.ofString(text);
      }
    }
    return toModel(Conversions.fromByteBuffer(type, bound));
  }

  static Object toIceberg(Type type, Value value) {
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
