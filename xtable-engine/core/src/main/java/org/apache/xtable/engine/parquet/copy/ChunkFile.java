package org.apache.xtable.engine.parquet.copy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.storage.io.MalformedException.parsing;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parquet.footer.FooterBytes;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** A Parquet file, seen as column chunks that can be moved to another. */
final class ChunkFile implements Closeable {
  /** All page indexes are fetched in one read. If they lie further apart, they are left behind. */
  private static final int MOST_INDEX_BYTES = 4 << 20;

  private static final int TRAILER_BYTES = 2 * Integer.BYTES;

  /** Enough for a Bloom filter's header, which has one number and three constants. */
  private static final int BLOOM_HEADER_BYTES = 32;

  /** These releases leave a dictionary's header out of its chunk's length. */
  private static final Pattern MISCOUNTS = Pattern.compile("parquet-mr( version 1\\.[0-2]\\..*)?");

  private final Location location;
  private final long size;
  private final FileMetaData footer;
  private final Chunk.Bytes bytes;
  private final Closeable input;
  private final Map<List<String>, Integer> places = new HashMap<>();
  private long indexesStart;
  private byte @Nullable [] indexes;

  private ChunkFile(
      Location location, long size, FileMetaData footer, Chunk.Bytes bytes, Closeable input) {
    this.location = location;
    this.size = size;
    this.footer = footer;
    this.bytes = bytes;
    this.input = input;
    for (RowGroup first : rowGroups().subList(0, Math.min(1, rowGroups().size()))) {
      for (int place = 0; place < first.getColumnsSize(); place++) {
        ColumnChunk chunk = first.getColumns().get(place);
        if (chunk.isSetMeta_data()) {
          places.put(chunk.getMeta_data().getPath_in_schema(), place);
        }
      }
    }
  }

  static ChunkFile open(Storage storage, Location file, long size) {
    FileMetaData footer = parse(file, ByteBuffer.wrap(FooterBytes.read(storage, file, size)));
    FSDataInputStream input = storage.open(file);
    Chunk.Bytes bytes =
        new Chunk.Bytes() {
          @Override
          public void read(long position, byte[] buffer, int length) {
            try {
              if (input.getPos() != position) {
                input.seek(position);
              }
              input.readFully(buffer, 0, length);
            } catch (IOException e) {
              throw MalformedException.reading(file, e);
            }
          }

          @Override
          public boolean sendDirectly(long position, long length, OutputStream output) {
            return storage.appendLocally(file, position, length, output);
          }
        };
    return new ChunkFile(file, size, footer, bytes, input);
  }

  /** A file that was just written, from rows of the one that is named. */
  static ChunkFile inMemory(Location origin, byte[] file) {
    int end = file.length - TRAILER_BYTES;
    int length = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(end);
    FileMetaData footer = parse(origin, ByteBuffer.wrap(file, end - length, length));
    return new ChunkFile(origin, file.length, footer, Chunk.Bytes.of(file), () -> {});
  }

  private static FileMetaData parse(Location file, ByteBuffer footer) {
    return parsing(file, () -> Util.readFileMetaData(ByteBufferInputStream.wrap(footer)));
  }

  FileMetaData footer() {
    return footer;
  }

  /** The schema and the properties. */
  org.apache.parquet.hadoop.metadata.FileMetaData description() {
    FileMetaData outline =
        new FileMetaData(footer.getVersion(), footer.getSchema(), 0, List.of())
            .setKey_value_metadata(footer.getKey_value_metadata());
    return parsing(location, () -> new ParquetMetadataConverter().fromParquetMetadata(outline))
        .getFileMetaData();
  }

  /** Those that have rows. */
  List<RowGroup> rowGroups() {
    return footer.getRow_groups().stream()
        .filter(rowGroup -> rowGroup.getNum_rows() > 0)
        .collect(toList());
  }

  boolean hasMovableChunks() {
    return !footer.isSetEncryption_algorithm()
        && !MISCOUNTS.matcher(writer()).matches()
        && allChunks().allMatch(chunk -> chunk.isSetMeta_data() && !chunk.isSetFile_path());
  }

  private String writer() {
    return requireNonNullElse(footer.getCreated_by(), "");
  }

  private Stream<ColumnChunk> allChunks() {
    return footer.getRow_groups().stream().flatMap(rowGroup -> rowGroup.getColumns().stream());
  }

  /** The chunk of one of this file's row groups, by its path in this file. */
  Chunk chunk(RowGroup rowGroup, List<String> path) {
    int place = places.getOrDefault(path, Integer.MAX_VALUE);
    if (place >= rowGroup.getColumnsSize()
        || !rowGroup.getColumns().get(place).getMeta_data().getPath_in_schema().equals(path)) {
      throw new MalformedException(location, "a row group lacks the column " + path, null);
    }
    ColumnChunk stored = rowGroup.getColumns().get(place);
    ColumnMetaData metadata = stored.getMeta_data().deepCopy();
    byte[] columnIndex = index(stored.getColumn_index_offset(), stored.getColumn_index_length());
    byte[] offsets = index(stored.getOffset_index_offset(), stored.getOffset_index_length());
    if (mayHideNaN(metadata)) {
      columnIndex = new byte[0];
      dropBounds(metadata);
    }
    if (metadata.isSetBloom_filter_offset() && !metadata.isSetBloom_filter_length()) {
      metadata.setBloom_filter_length(lengthOfBloomFilter(metadata.getBloom_filter_offset()));
    }
    return new Chunk(
        bytes,
        metadata,
        columnIndex,
        offsets.length == 0
            ? null
            : parsing(location, () -> Util.readOffsetIndex(new ByteArrayInputStream(offsets))));
  }

  /**
   * A side file's bounds are taken to count NaN, as those of Parquet's Java writer do. Other
   * writers skip it.
   */
  private boolean mayHideNaN(ColumnMetaData chunk) {
    return (chunk.getType() == Type.FLOAT || chunk.getType() == Type.DOUBLE)
        && !writer().startsWith("parquet-mr version ");
  }

  private static void dropBounds(ColumnMetaData chunk) {
    Statistics all = chunk.getStatistics();
    chunk.setStatistics(
        all != null && all.isSetNull_count()
            ? new Statistics().setNull_count(all.getNull_count())
            : null);
  }

  private int lengthOfBloomFilter(long offset) {
    byte[] header = new byte[BLOOM_HEADER_BYTES];
    bytes.read(offset, header, header.length);
    ByteArrayInputStream unread = new ByteArrayInputStream(header);
    int bitset = parsing(location, () -> Util.readBloomFilterHeader(unread)).getNumBytes();
    return header.length - unread.available() + bitset;
  }

  private byte[] index(long offset, int length) {
    if (indexes == null) {
      indexes = readIndexes();
    }
    if (length <= 0 || indexes.length == 0) {
      return new byte[0];
    }
    int start = Math.toIntExact(offset - indexesStart);
    return Arrays.copyOfRange(indexes, start, start + length);
  }

  private byte[] readIndexes() {
    LongSummaryStatistics ends = new LongSummaryStatistics();
    allChunks()
        .forEach(
            chunk -> {
              noteEnds(chunk.getColumn_index_offset(), chunk.getColumn_index_length(), ends);
              noteEnds(chunk.getOffset_index_offset(), chunk.getOffset_index_length(), ends);
            });
    if (ends.getCount() == 0
        || ends.getMin() < 0
        || ends.getMax() > Math.min(size, ends.getMin() + MOST_INDEX_BYTES)) {
      return new byte[0];
    }
    indexesStart = ends.getMin();
    byte[] all = new byte[(int) (ends.getMax() - indexesStart)];
    bytes.read(indexesStart, all, all.length);
    return all;
  }

  private static void noteEnds(long offset, int length, LongSummaryStatistics ends) {
    if (length > 0) {
      ends.accept(offset);
      ends.accept(offset + length);
    }
  }

  @Override
  public void close() throws IOException {
    input.close();
  }
}
