package org.apache.xtable.engine.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.xtable.engine.model.DataType;

/** Parquet's binary encoding of variants, as far as it takes to put shredded values together. */
public final class VariantEncoding {
  // The two lowest bits of a value's first byte.
  private static final int SHORT_STRING = 1;
  private static final int OBJECT = 2;
  private static final int ARRAY = 3;

  // The numbers of the primitive types. Integers and decimals have one for each width, in order.
  private static final int TRUE = 1;
  private static final int FALSE = 2;
  private static final int INT_8 = 3;
  private static final int DOUBLE = 7;
  private static final int DECIMAL_32 = 8;
  private static final int DATE = 11;
  private static final int TIMESTAMP = 12;
  private static final int TIMESTAMP_NTZ = 13;
  private static final int FLOAT = 14;
  private static final int BINARY = 15;
  private static final int STRING = 16;
  private static final int TIME = 17;
  private static final int NANOSECONDS = 18;
  private static final int NANOSECONDS_NTZ = 19;
  private static final int UUID = 20;

  private static final int LONGEST_SHORT_STRING = 63;
  private static final int MOST_IN_SMALL = 255;

  private VariantEncoding() {}

  /** The encoded null, which is not the null of a column. */
  public static byte[] nullValue() {
    return new byte[1];
  }

  /** Encodes the values of a shredded column. */
  public static Conversion ofScalars(DataType type, PrimitiveType column) {
    switch (type.kind()) {
      case BOOLEAN:
        return value -> number((Boolean) value ? TRUE : FALSE, 0, 0);
      case INT:
      case LONG:
        int bytes =
            column.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation
                ? ((IntLogicalTypeAnnotation) column.getLogicalTypeAnnotation()).getBitWidth()
                    / Byte.SIZE
                : type.kind() == DataType.Kind.INT ? Integer.BYTES : Long.BYTES;
        int id = INT_8 + Integer.numberOfTrailingZeros(bytes);
        return value -> number(id, ((Number) value).longValue(), bytes);
      case FLOAT:
        return value -> number(FLOAT, Float.floatToRawIntBits((Float) value), Float.BYTES);
      case DOUBLE:
        return value -> number(DOUBLE, Double.doubleToRawLongBits((Double) value), Double.BYTES);
      case DATE:
        return value -> number(DATE, (Integer) value, Integer.BYTES);
      case TIMESTAMP:
        return value -> number(TIMESTAMP, (Long) value, Long.BYTES);
      case TIMESTAMP_NTZ:
        return value -> number(TIMESTAMP_NTZ, (Long) value, Long.BYTES);
      case DECIMAL:
        return value -> decimal(value, type);
      case STRING:
        return value -> bytes(STRING, (byte[]) value);
      default:
        return value -> bytes(BINARY, (byte[]) value);
    }
  }

  /** Encodes the values of a shredded column of UUIDs, times or nanoseconds. */
  public static Conversion ofStandIns(LogicalTypeAnnotation label) {
    if (label instanceof UUIDLogicalTypeAnnotation) {
      return value ->
          ByteBuffer.allocate(1 + UUIDLogicalTypeAnnotation.BYTES)
              .put((byte) (UUID << 2))
              .put((byte[]) value)
              .array();
    }
    int type =
        label instanceof TimestampLogicalTypeAnnotation
            ? (((TimestampLogicalTypeAnnotation) label).isAdjustedToUTC()
                ? NANOSECONDS
                : NANOSECONDS_NTZ)
            : TIME;
    return value -> number(type, (Long) value, Long.BYTES);
  }

  private static byte[] number(int type, long bits, int size) {
    Output out = new Output();
    out.write(type << 2);
    out.number(bits, size);
    return out.toByteArray();
  }

  private static byte[] decimal(Object stored, DataType type) {
    BigInteger unscaled =
        stored instanceof byte[]
            ? new BigInteger((byte[]) stored)
            : BigInteger.valueOf(((Number) stored).longValue());
    int doublings = type.precision() <= 9 ? 0 : type.precision() <= 18 ? 1 : 2;
    Output out = new Output();
    out.write((DECIMAL_32 + doublings) << 2);
    out.write(type.scale());
    for (int part = 0; part < 1 << doublings; part++) {
      out.number(unscaled.shiftRight(part * Integer.SIZE).intValue(), Integer.BYTES);
    }
    return out.toByteArray();
  }

  private static byte[] bytes(int type, byte[] value) {
    Output out = new Output();
    if (type == STRING && value.length <= LONGEST_SHORT_STRING) {
      out.write(value.length << 2 | SHORT_STRING);
    } else {
      out.write(type << 2);
      out.number(value.length, Integer.BYTES);
    }
    out.writeBytes(value);
    return out.toByteArray();
  }

  public static byte[] array(List<byte[]> elements) {
    int offsetSize = offsetSize(elements);
    boolean isLarge = elements.size() > MOST_IN_SMALL;
    Output out = new Output();
    out.write((isLarge ? 1 << 4 : 0) | (offsetSize - 1) << 2 | ARRAY);
    out.number(elements.size(), isLarge ? Integer.BYTES : 1);
    out.values(elements, offsetSize);
    return out.toByteArray();
  }

  /** Takes the members by their keys, and each key's place in the variant's metadata. */
  public static byte[] object(SortedMap<String, byte[]> members, Map<String, Integer> ids) {
    int offsetSize = offsetSize(members.values());
    int[] memberIds = members.keySet().stream().mapToInt(key -> idOf(key, ids)).toArray();
    int idSize = sizeOf(Arrays.stream(memberIds).max().orElse(0));
    boolean isLarge = members.size() > MOST_IN_SMALL;
    Output out = new Output();
    out.write((isLarge ? 1 << 6 : 0) | (idSize - 1) << 4 | (offsetSize - 1) << 2 | OBJECT);
    out.number(members.size(), isLarge ? Integer.BYTES : 1);
    for (int id : memberIds) {
      out.number(id, idSize);
    }
    out.values(members.values(), offsetSize);
    return out.toByteArray();
  }

  private static int idOf(String key, Map<String, Integer> ids) {
    Integer id = ids.get(key);
    if (id == null) {
      throw new IllegalArgumentException("a variant's metadata lacks a key that was shredded");
    }
    return id;
  }

  /** The keys in a variant's metadata, in the order of their ids. */
  public static String[] keys(byte[] metadata) {
    int size = (metadata[0] >> 6 & 3) + 1;
    int[] offsets = numbers(metadata, 1 + size, numbers(metadata, 1, 1, size)[0] + 1, size);
    int start = 1 + size * (offsets.length + 1);
    String[] keys = new String[offsets.length - 1];
    Arrays.setAll(
        keys, i -> new String(metadata, start + offsets[i], offsets[i + 1] - offsets[i], UTF_8));
    return keys;
  }

  /** The members of an encoded object, by their keys. */
  public static SortedMap<String, byte[]> members(byte[] object, String[] keys) {
    if ((object[0] & 3) != OBJECT) {
      throw new IllegalArgumentException("a variant is both a shredded object and another value");
    }
    int offsetSize = (object[0] >> 2 & 3) + 1;
    int idSize = (object[0] >> 4 & 3) + 1;
    int countSize = (object[0] >> 6 & 1) == 0 ? 1 : Integer.BYTES;
    int count = numbers(object, 1, 1, countSize)[0];
    int[] ids = numbers(object, 1 + countSize, count, idSize);
    int[] offsets = numbers(object, 1 + countSize + count * idSize, count + 1, offsetSize);
    int start = 1 + countSize + count * idSize + offsets.length * offsetSize;
    // The values may lie in any order, so each ends where the nearest other one starts.
    int[] ends = Arrays.stream(offsets).sorted().distinct().toArray();
    SortedMap<String, byte[]> members = new TreeMap<>();
    for (int i = 0; i < count; i++) {
      int end = Math.min(object.length, start + ends[Arrays.binarySearch(ends, offsets[i]) + 1]);
      members.put(keys[ids[i]], Arrays.copyOfRange(object, start + offsets[i], end));
    }
    return members;
  }

  private static int[] numbers(byte[] bytes, int start, int count, int size) {
    if (count < 0 || start + (long) count * size > bytes.length) {
      throw new IllegalArgumentException("a variant is cut short");
    }
    int[] numbers = new int[count];
    for (int i = 0; i < count * size; i++) {
      numbers[i / size] |= Byte.toUnsignedInt(bytes[start + i]) << (i % size * Byte.SIZE);
    }
    return numbers;
  }

  private static int offsetSize(Collection<byte[]> values) {
    return sizeOf(values.stream().mapToInt(value -> value.length).sum());
  }

  private static int sizeOf(int number) {
    return (Integer.SIZE - 1 - Integer.numberOfLeadingZeros(number | 1)) / Byte.SIZE + 1;
  }

  private static final class Output extends ByteArrayOutputStream {
    /** The least significant byte comes first. */
    void number(long bits, int size) {
      for (int i = 0; i < size; i++) {
        write((int) (bits >> (i * Byte.SIZE)));
      }
    }

    void values(Collection<byte[]> values, int offsetSize) {
      int offset = 0;
      for (byte[] value : values) {
        number(offset, offsetSize);
        offset += value.length;
      }
      number(offset, offsetSize);
      values.forEach(this::writeBytes);
    }
  }
}
