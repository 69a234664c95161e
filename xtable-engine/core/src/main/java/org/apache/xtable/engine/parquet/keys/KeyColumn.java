package org.apache.xtable.engine.parquet.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** One column of a key: where files hold it, and in what form its values are compared. */
@AutoValue
public abstract class KeyColumn implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Each kind has one form for its values, which widening a column's type does not change. */
  public enum Kind {
    /** Booleans, integers and dates, as longs. */
    INTEGER,
    /** Times and timestamps, as longs. */
    MICROSECONDS,
    NANOSECONDS,
    /** The bits of a double. So NaN equals itself, and -0.0 does not equal 0.0. */
    FLOATING,
    /** The unscaled value of a decimal of up to 18 digits, as a long. */
    SHORT_DECIMAL,
    /** The unscaled value, in as few bytes as it takes. */
    LONG_DECIMAL,
    /** Text, binary values and UUIDs. */
    BYTES
  }

  /** A field on the way from a file's root to the column. */
  @AutoValue
  public abstract static class Step implements Serializable {
    private static final long serialVersionUID = 1L;

    public static Step of(int id, Collection<String> names) {
      return new AutoValue_KeyColumn_Step(id, names.stream().sorted().collect(toList()));
    }

    public abstract int id();

    /** The field's names in files that have no field ids. */
    public abstract List<String> names();
  }

  /**
   * Describes a column.
   *
   * @param isFoundByPosition whether the top-level columns of a file without ids count from 1
   * @param fallback the value in files that lack the column, as {@link #comparable} takes it
   */
  public static KeyColumn of(
      String name,
      Kind kind,
      List<Step> path,
      boolean isFoundByPosition,
      @Nullable Object fallback) {
    return new AutoValue_KeyColumn(
        name,
        kind,
        List.copyOf(path),
        isFoundByPosition,
        fallback == null ? null : comparable(kind, fallback));
  }

  public abstract String name();

  public abstract Kind kind();

  public abstract List<Step> path();

  abstract boolean isFoundByPosition();

  abstract @Nullable Serializable fallback();

  /** Gives a Java value the form in which it is compared: a {@code Long} or a {@code Binary}. */
  public static Serializable comparable(Kind kind, Object value) {
    if (value instanceof BigDecimal) {
      BigInteger unscaled = ((BigDecimal) value).unscaledValue();
      return kind == Kind.SHORT_DECIMAL
          ? (Serializable) unscaled.longValueExact()
          : Binary.fromConstantByteArray(unscaled.toByteArray());
    }
    if (value instanceof Number) {
      Number number = (Number) value;
      return kind == Kind.FLOATING
          ? Double.doubleToLongBits(number.doubleValue())
          : number.longValue();
    }
    if (value instanceof Boolean) {
      return (Boolean) value ? 1L : 0L;
    }
    return Binary.fromConstantByteArray(bytesOf(value));
  }

  private static byte[] bytesOf(Object value) {
    if (value instanceof UUID) {
      UUID id = (UUID) value;
      return ByteBuffer.allocate(2 * Long.BYTES)
          .putLong(id.getMostSignificantBits())
          .putLong(id.getLeastSignificantBits())
          .array();
    }
    if (value instanceof ByteBuffer) {
      return Binary.fromConstantByteBuffer((ByteBuffer) value).getBytes();
    }
    return value instanceof byte[] ? ((byte[]) value).clone() : value.toString().getBytes(UTF_8);
  }
}
