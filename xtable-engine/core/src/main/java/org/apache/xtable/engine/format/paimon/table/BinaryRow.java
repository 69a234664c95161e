package org.apache.xtable.engine.format.paimon.table;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * A partition or a key in Paimon's own layout: a count, null bits, 8 bytes a field, long values.
 */
public final class BinaryRow {
  private static final int START = Integer.BYTES;
  private static final int HEADER_BITS = 8;
  private static final int DIGITS_IN_A_LONG = 18;
  private static final int INLINE_LENGTH_MASK = 0x7f;

  private final byte[] bytes;

  BinaryRow(byte[] bytes) {
    this.bytes = bytes;
  }

  /** The values, in the form of a side file's rows, with text as bytes. */
  public @Nullable Object[] values(List<Column> columns) {
    if (bytes.length < START || ByteBuffer.wrap(bytes).getInt() != columns.size()) {
      throw new MalformedException(
          "a manifest has a key or partition with other columns than the schema");
    }
    ByteBuffer row = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int fields = START + (columns.size() + HEADER_BITS + Long.SIZE - 1) / Long.SIZE * Long.BYTES;
    @Nullable Object[] values = new Object[columns.size()];
    try {
      for (int i = 0; i < values.length; i++) {
        int bit = i + HEADER_BITS;
        if ((bytes[START + bit / Byte.SIZE] & (1 << (bit % Byte.SIZE))) == 0) {
          values[i] = value(row, fields + i * Long.BYTES, columns.get(i));
        }
      }
    } catch (IndexOutOfBoundsException e) {
      throw new MalformedException(null, "a manifest has a key or partition that is cut short", e);
    }
    return values;
  }

  private Object value(ByteBuffer row, int at, Column column) {
    long word = row.getLong(at);
    int offset = START + (int) (word >> Integer.SIZE);
    switch (column.kind()) {
      case BOOLEAN:
        return row.get(at) != 0;
      case BYTE:
        return (int) row.get(at);
      case SHORT:
        return (int) row.getShort(at);
      case INT:
      case DATE:
        return row.getInt(at);
      case LONG:
        return word;
      case FLOAT:
        return row.getFloat(at);
      case DOUBLE:
        return row.getDouble(at);
      case DECIMAL:
        return column.size() <= DIGITS_IN_A_LONG
            ? BigDecimal.valueOf(word, column.scale())
            : new BigDecimal(new BigInteger(slice(offset, (int) word)), column.scale());
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        return column.size() <= Column.MILLISECOND_DIGITS
            ? word * 1000
            : row.getLong(offset) * 1000 + (int) word / 1000;
      default:
        // The highest bit marks a value of up to 7 bytes, which lies in the field itself.
        return word < 0
            ? slice(at, bytes[at + Long.BYTES - 1] & INLINE_LENGTH_MASK)
            : slice(offset, (int) word);
    }
  }

  private byte[] slice(int from, int length) {
    Objects.checkFromIndexSize(from, length, bytes.length);
    return Arrays.copyOfRange(bytes, from, from + length);
  }

  int size() {
    return bytes.length;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BinaryRow && Arrays.equals(bytes, ((BinaryRow) other).bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }
}
