package org.apache.xtable.engine.parquet.copy;

import java.io.OutputStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.jspecify.annotations.Nullable;

/** One column of one row group, with the offsets of the place that it is taken from. */
final class Chunk {
  /** The bytes of a file, wherever that is. */
  interface Bytes {
    void read(long position, byte[] buffer, int length);

    /** Moves bytes without reading them, or returns false. */
    default boolean sendDirectly(long position, long length, OutputStream output) {
      return false;
    }

    static Bytes of(byte[] file) {
      return (position, buffer, length) ->
          System.arraycopy(file, Math.toIntExact(position), buffer, 0, length);
    }
  }

  final Bytes file;
  final ColumnMetaData metadata;

  /** As it is stored, since it has no offsets. Empty if there is none. */
  final byte[] columnIndex;

  final @Nullable OffsetIndex offsetIndex;

  Chunk(
      Bytes file, ColumnMetaData metadata, byte[] columnIndex, @Nullable OffsetIndex offsetIndex) {
    this.file = file;
    this.metadata = metadata;
    this.columnIndex = columnIndex;
    this.offsetIndex = offsetIndex;
  }

  /** Some writers give the offset 0 for no dictionary, or let the data's offset stand for it. */
  boolean marksDictionary() {
    long offset = metadata.getDictionary_page_offset();
    return offset > 0 && offset < metadata.getData_page_offset();
  }

  long start() {
    return marksDictionary()
        ? metadata.getDictionary_page_offset()
        : metadata.getData_page_offset();
  }
}
