package org.apache.xtable.engine.parquet;

import static org.apache.parquet.format.converter.ParquetMetadataConverter.NO_FILTER;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.calendar.FileCalendar;
import org.apache.xtable.engine.storage.io.MalformedException;

/**
 * Parses footers. Files with equal schemas share one object for their columns, so that a check made
 * for one serves the others. Thread-safe.
 */
final class FooterParser {
  /** The most columns in all remembered schemas together. Each takes a few hundred bytes. */
  private static final int REMEMBERED_COLUMNS = 10_000;

  /** Few, because an outline with a Bloom filter, such as Hudi's, is large and never recurs. */
  private static final int REMEMBERED_OUTLINES = 8;

  private final Map<List<?>, StoredColumn> bySchema = new ConcurrentHashMap<>();
  private final Deque<Map.Entry<byte[], StoredColumn>> byOutline = new ConcurrentLinkedDeque<>();

  Footer parse(byte[] footer) {
    // Thrift reads byte by byte, and ByteArrayInputStream locks for each.
    InputStream input = ByteBufferInputStream.wrap(ByteBuffer.wrap(footer));
    ParquetMetadata metadata =
        MalformedException.parsing(
            null, () -> new ParquetMetadataConverter().readParquetMetadata(input, NO_FILTER));
    MessageType schema = metadata.getFileMetaData().getSchema();
    if (bySchema.size() > 1 + REMEMBERED_COLUMNS / Math.max(1, schema.getFieldCount())) {
      bySchema.clear();
    }
    FileCalendar calendar = FileCalendar.of(metadata.getFileMetaData().getKeyValueMetaData());
    boolean skipsNaN = StoredColumn.skipsNaN(metadata.getFileMetaData().getCreatedBy());
    StoredColumn columns =
        bySchema.computeIfAbsent(
            List.of(schema, calendar, skipsNaN),
            key -> StoredColumn.root(schema, calendar, skipsNaN));
    return new Footer(metadata, columns, footer.length);
  }

  StoredColumn parseColumns(byte[] footer) {
    byte[] outline = FooterOutline.of(footer);
    for (Map.Entry<byte[], StoredColumn> known : byOutline) {
      if (Arrays.equals(known.getKey(), outline)) {
        return known.getValue();
      }
    }
    StoredColumn columns = parse(outline).columns();
    byOutline.addFirst(Map.entry(outline, columns));
    if (byOutline.size() > REMEMBERED_OUTLINES) {
      byOutline.pollLast();
    }
    return columns;
  }
}
