package org.apache.xtable.engine.parquet.copy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/** Puts column chunks together as a Parquet file, with their Bloom filters and page indexes. */
final class ChunkWriter {
  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

  /** Small enough to stay in a processor's cache between the read and the write. */
  private static final int BUFFER_BYTES = 128 << 10;

  private final OutputStream output;
  private final MessageType schema;
  private final List<String[]> paths;
  private final byte[] buffer;
  private final List<RowGroup> rowGroups = new ArrayList<>();
  private final Indexes columnIndexes = new Indexes();
  private final Indexes offsetIndexes = new Indexes();
  private long position;

  ChunkWriter(OutputStream output, MessageType schema, long expectedBytes) throws IOException {
    this.output = output;
    this.schema = schema;
    this.paths = schema.getPaths();
    this.buffer = new byte[(int) Math.min(BUFFER_BYTES, expectedBytes)];
    write(MAGIC);
  }

  /** Takes a chunk for each of the schema's leaves, and changes its offsets. */
  void addRowGroup(long rows, List<Chunk> chunks) throws IOException {
    long start = position;
    List<ColumnChunk> columns = new ArrayList<>();
    for (Chunk chunk : chunks) {
      columns.add(add(chunk, List.of(paths.get(columns.size()))));
    }
    long uncompressed =
        chunks.stream().mapToLong(chunk -> chunk.metadata.getTotal_uncompressed_size()).sum();
    rowGroups.add(
        new RowGroup(columns, uncompressed, rows)
            .setFile_offset(start)
            .setTotal_compressed_size(position - start));
    for (Chunk chunk : chunks) {
      if (chunk.metadata.isSetBloom_filter_offset()) {
        long offset = chunk.metadata.getBloom_filter_offset();
        chunk.metadata.setBloom_filter_offset(position);
        copy(chunk.file, offset, chunk.metadata.getBloom_filter_length());
      }
    }
  }

  private ColumnChunk add(Chunk chunk, List<String> path) throws IOException {
    ColumnMetaData metadata = chunk.metadata;
    long shift = position - chunk.start();
    ColumnChunk column = new ColumnChunk(position).setMeta_data(metadata);
    copy(chunk.file, chunk.start(), metadata.getTotal_compressed_size());
    if (chunk.marksDictionary()) {
      metadata.setDictionary_page_offset(metadata.getDictionary_page_offset() + shift);
    } else {
      metadata.unsetDictionary_page_offset();
    }
    metadata.setData_page_offset(metadata.getData_page_offset() + shift).setPath_in_schema(path);
    metadata.unsetIndex_page_offset();
    metadata.unsetKey_value_metadata();
    // Parquet's writer lists them in the order of a hash, which differs between processes.
    metadata.getEncodings().sort(Comparator.comparingInt(Encoding::getValue));
    OffsetIndex offsets = chunk.offsetIndex;
    if (offsets != null) {
      offsets.getPage_locations().forEach(page -> page.setOffset(page.getOffset() + shift));
      ByteArrayOutputStream stored = new ByteArrayOutputStream();
      Util.writeOffsetIndex(offsets, stored);
      column.setOffset_index_length(stored.size());
      offsetIndexes.add(stored.toByteArray(), column::setOffset_index_offset);
      if (chunk.columnIndex.length > 0) {
        column.setColumn_index_length(chunk.columnIndex.length);
        columnIndexes.add(chunk.columnIndex, column::setColumn_index_offset);
      }
    }
    return column;
  }

  /**
   * Writes the footer. It names the original's writer, by which readers know what to trust of the
   * pages. It has none of the original's properties, which describe the columns as they were.
   */
  void finish(FileMetaData original) throws IOException {
    columnIndexes.writeAll();
    offsetIndexes.writeAll();
    ParquetMetadata outline =
        new ParquetMetadata(
            new org.apache.parquet.hadoop.metadata.FileMetaData(
                schema, RowWriter.GREGORIAN, original.getCreated_by()),
            List.of());
    FileMetaData footer =
        new ParquetMetadataConverter()
            .toParquetMetadata(original.getVersion(), outline)
            .setRow_groups(rowGroups)
            .setNum_rows(rowGroups.stream().mapToLong(RowGroup::getNum_rows).sum());
    if (!original.isSetColumn_orders()) {
      footer.unsetColumn_orders();
    }
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, stored);
    BytesUtils.writeIntLittleEndian(stored, stored.size());
    stored.write(MAGIC);
    stored.writeTo(output);
  }

  private void copy(Chunk.Bytes file, long start, long length) throws IOException {
    if (length > buffer.length && file.sendDirectly(start, length, output)) {
      position += length;
      return;
    }
    for (long done = 0; done < length; ) {
      int part = (int) Math.min(buffer.length, length - done);
      file.read(start + done, buffer, part);
      output.write(buffer, 0, part);
      done += part;
      position += part;
    }
  }

  private void write(byte[] bytes) throws IOException {
    output.write(bytes);
    position += bytes.length;
  }

  /** The page indexes of one kind. They lie together before the footer, for one read to fetch. */
  private final class Indexes {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final List<LongConsumer> takersOfStart = new ArrayList<>();

    void add(byte[] index, LongConsumer takerOfOffset) {
      int within = bytes.size();
      bytes.writeBytes(index);
      takersOfStart.add(start -> takerOfOffset.accept(start + within));
    }

    void writeAll() throws IOException {
      takersOfStart.forEach(taker -> taker.accept(position));
      write(bytes.toByteArray());
    }
  }
}
