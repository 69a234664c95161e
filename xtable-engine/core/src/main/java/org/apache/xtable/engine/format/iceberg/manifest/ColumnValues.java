package org.apache.xtable.engine.format.iceberg.manifest;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryData;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * One statistic of a file, such as the null counts, by field id. It stays in Avro's encoding, since
 * most entries are only compared, or copied to another manifest.
 */
public final class ColumnValues {
  static final ColumnValues NONE = new ColumnValues(new byte[] {0}, false);

  private static final int MAX_NUMBER_BYTES = 10;

  private final byte[] encoded;
  private final boolean holdsBytes;

  ColumnValues(byte[] encoded, boolean holdsBytes) {
    this.encoded = encoded;
    this.holdsBytes = holdsBytes;
  }

  /** Whether a schema is that of pairs of an id and a count, or of an id and bytes. */
  static boolean isLayoutOf(Schema stored, boolean holdsBytes) {
    if (stored.getType() != Schema.Type.ARRAY
        || stored.getElementType().getType() != Schema.Type.RECORD) {
      return false;
    }
    List<Schema.Field> pair = stored.getElementType().getFields();
    return pair.size() == 2
        && pair.get(0).schema().getType() == Schema.Type.INT
        && pair.get(1).schema().getType() == (holdsBytes ? Schema.Type.BYTES : Schema.Type.LONG);
  }

  /** Decodes every number, so that damage shows now and not when the values are needed. */
  static void skip(Decoder input, boolean holdsBytes) throws IOException {
    for (long left = input.readArrayStart(); left > 0; left = input.arrayNext()) {
      for (long i = 0; i < left; i++) {
        input.readInt();
        long number = input.readLong();
        if (holdsBytes) {
          if (number < 0) {
            throw new IOException("a bound has a negative length");
          }
          input.skipFixed(Math.toIntExact(number));
        }
      }
    }
  }

  void writeTo(Encoder output) throws IOException {
    output.writeFixed(encoded);
  }

  int encodedSize() {
    return encoded.length;
  }

  public @Nullable Long count(int id) {
    return (Long) select(new int[] {id})[0];
  }

  public byte @Nullable [] bound(int id) {
    return (byte[]) select(new int[] {id})[0];
  }

  /** For each id, in ascending order, its count as a {@code Long} or its bound's bytes, or null. */
  public @Nullable Object[] select(int[] ids) {
    @Nullable Object[] values = new Object[ids.length];
    BinaryDecoder input = DecoderFactory.get().binaryDecoder(encoded, null);
    try {
      for (long left = input.readArrayStart(); left > 0; left = input.arrayNext()) {
        for (long i = 0; i < left; i++) {
          int place = Arrays.binarySearch(ids, input.readInt());
          long number = input.readLong();
          if (place < 0) {
            input.skipFixed(holdsBytes ? (int) number : 0);
          } else if (holdsBytes) {
            byte[] bound = new byte[(int) number];
            input.readFixed(bound);
            values[place] = bound;
          } else {
            values[place] = number;
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return values;
  }

  /** The values of some ids, which are in ascending order. */
  ColumnValues only(int[] ids) {
    Builder builder = new Builder();
    @Nullable Object[] values = select(ids);
    for (int place = 0; place < ids.length; place++) {
      Object value = values[place];
      if (value instanceof Long) {
        builder.putCount(ids[place], (Long) value);
      } else if (value != null) {
        builder.putBound(ids[place], (byte[]) value);
      }
    }
    return builder.build();
  }

  /** Takes either counts or bounds, and each id once. */
  public static final class Builder {
    private byte[] pairs = new byte[256];
    private int length;
    private int count;
    private boolean holdsBytes;

    public Builder putCount(int id, long value) {
      makeRoom(0);
      length += BinaryData.encodeInt(id, pairs, length);
      length += BinaryData.encodeLong(value, pairs, length);
      count++;
      return this;
    }

    public Builder putBound(int id, byte[] bound) {
      putCount(id, bound.length);
      makeRoom(bound.length);
      System.arraycopy(bound, 0, pairs, length, bound.length);
      length += bound.length;
      holdsBytes = true;
      return this;
    }

    private void makeRoom(int bytes) {
      int needed = length + bytes + 2 * MAX_NUMBER_BYTES;
      if (needed > pairs.length) {
        pairs = Arrays.copyOf(pairs, 2 * needed);
      }
    }

    /** Leaves the builder empty, for the next file. */
    public ColumnValues build() {
      if (count == 0) {
        return NONE;
      }
      byte[] start = new byte[MAX_NUMBER_BYTES];
      int startLength = BinaryData.encodeInt(count, start, 0);
      // The last byte stays zero, which ends the array.
      byte[] encoded = new byte[startLength + length + 1];
      System.arraycopy(start, 0, encoded, 0, startLength);
      System.arraycopy(pairs, 0, encoded, startLength, length);
      length = 0;
      count = 0;
      return new ColumnValues(encoded, holdsBytes);
    }
  }
}
