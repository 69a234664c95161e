package org.apache.xtable.engine.format.hudi.target.state;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.xtable.engine.memory.Codec;
import org.jspecify.annotations.Nullable;

/** A checked file of the source. */
public final class MirrorFile {
  public static final Codec<MirrorFile> CODEC =
      Codec.of(
          (record, file) ->
              record.putText(file.path).putLong(file.size).putLong(file.rows).putBytes(file.ranges),
          record ->
              new MirrorFile(record.text(), record.number(), record.number(), record.bytes()));

  private static final byte[] NO_RANGES = {};

  private final String path;
  private final long size;
  private final long rows;

  /** A table of offsets, followed by each column's encoded bounds and counts. Empty if none. */
  private final byte[] ranges;

  /** The ranges follow the schema's top-level columns, with null where bounds are unknown. */
  public static MirrorFile of(String path, long size, long rows, byte[] @Nullable [] ranges) {
    int length = 0;
    for (byte[] range : ranges) {
      length += range == null ? 0 : range.length;
    }
    return new MirrorFile(path, size, rows, length == 0 ? NO_RANGES : pack(ranges, length));
  }

  private MirrorFile(String path, long size, long rows, byte[] ranges) {
    this.path = path;
    this.size = size;
    this.rows = rows;
    this.ranges = ranges;
  }

  private static byte[] pack(byte[] @Nullable [] ranges, int length) {
    int tableLength = Integer.BYTES * (ranges.length + 1);
    byte[] bytes = new byte[tableLength + length];
    ByteBuffer packed = ByteBuffer.wrap(bytes).position(tableLength);
    for (int column = 0; column <= ranges.length; column++) {
      packed.putInt(Integer.BYTES * column, packed.position());
      if (column < ranges.length && ranges[column] != null) {
        packed.put(ranges[column]);
      }
    }
    return bytes;
  }

  /** The path from the mirror's root. */
  public String path() {
    return path;
  }

  public long size() {
    return size;
  }

  public long rows() {
    return rows;
  }

  public boolean hasRanges() {
    return ranges.length > 0;
  }

  public MirrorFile withoutRanges() {
    return new MirrorFile(path, size, rows, NO_RANGES);
  }

  /** A column's encoded bounds and counts, of a file that {@link #hasRanges}. Empty if unknown. */
  public byte[] range(int column) {
    ByteBuffer table = ByteBuffer.wrap(ranges);
    return Arrays.copyOfRange(
        ranges, table.getInt(Integer.BYTES * column), table.getInt(Integer.BYTES * (column + 1)));
  }
}
