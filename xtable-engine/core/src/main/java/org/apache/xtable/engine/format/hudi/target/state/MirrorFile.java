package org.apache.xtable.engine.format.hudi.target.state;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.xtable.engine.storage.io.Shelf;
import org.jspecify.annotations.Nullable;

/** A checked file of the source, kept small because a restatement has all of them in memory. */
public final class MirrorFile {
  private final String path;
  private final long size;
  private final long rows;

  /** A table of offsets, followed by each column's encoded bounds and counts. Null if none. */
  private final Shelf.@Nullable Item ranges;

  /** The ranges follow the schema's top-level columns, with null where bounds are unknown. */
  public MirrorFile(String path, long size, long rows, byte[] @Nullable [] ranges, Shelf shelf) {
    this.path = path;
    this.size = size;
    this.rows = rows;
    int length = 0;
    for (byte[] range : ranges) {
      length += range == null ? 0 : range.length;
    }
    this.ranges = length == 0 ? null : shelf.put(pack(ranges, length));
  }

  private static byte[] pack(byte[] @Nullable [] ranges, int length) {
    int tableLength = Integer.BYTES * (ranges.length + 1);
    ByteBuffer packed = ByteBuffer.allocate(tableLength + length).position(tableLength);
    for (int column = 0; column <= ranges.length; column++) {
      packed.putInt(Integer.BYTES * column, packed.position());
      if (column < ranges.length && ranges[column] != null) {
        packed.put(ranges[column]);
      }
    }
    return packed.array();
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
    return ranges != null;
  }

  /** A column's encoded bounds and counts, of a file that {@link #hasRanges}. */
  public Optional<byte[]> range(int column) {
    ByteBuffer table = requireNonNull(ranges).bytes();
    int start = table.getInt(Integer.BYTES * column);
    int end = table.getInt(Integer.BYTES * (column + 1));
    return start == end ? Optional.empty() : Optional.of(ranges.copy(start, end));
  }
}
