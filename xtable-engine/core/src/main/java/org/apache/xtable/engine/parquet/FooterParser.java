package org.apache.xtable.engine.parquet;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.XTableFooterAccess;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.calendar.FileCalendar;
import org.apache.xtable.engine.parquet.footer.FooterOutline;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * Parses footers. Files with equal schemas share one object for their columns, so that a check made
 * for one serves the others. Thread-safe.
 */
final class FooterParser {
  /** The most columns in all remembered schemas together. Each takes a few hundred bytes. */
  private static final int REMEMBERED_COLUMNS = 10_000;

  /** Few, because an outline with a file's own properties, such as a side file's, never recurs. */
  private static final int REMEMBERED_OUTLINES = 8;

  private final Map<List<?>, StoredColumn> bySchema = new ConcurrentHashMap<>();
  private final Deque<FooterLayout> layouts = new ConcurrentLinkedDeque<>();

  Footer parse(byte[] footer) {
    return new Footer(layoutOf(footer), footer);
  }

  StoredColumn parseColumns(byte[] footer) {
    return layoutOf(footer).columns;
  }

  /** Keeps only the newest layout, which the files of the next sync will most likely have. */
  void forgetOlderLayouts() {
    while (layouts.size() > 1) {
      layouts.pollLast();
    }
    bySchema
        .values()
        .removeIf(kept -> layouts.stream().noneMatch(last -> last.columns.equals(kept)));
  }

  private FooterLayout layoutOf(byte[] footer) {
    byte[] outline = FooterOutline.of(footer);
    FooterLayout known = find(outline);
    return known != null ? known : parseOnce(outline);
  }

  /** The threads that meet a table's first files would each load and interpret Parquet's parser. */
  private synchronized FooterLayout parseOnce(byte[] outline) {
    FooterLayout layout = find(outline);
    if (layout == null) {
      layout = parseOutline(outline);
      layouts.addFirst(layout);
      if (layouts.size() > REMEMBERED_OUTLINES) {
        layouts.pollLast();
      }
    }
    return layout;
  }

  private @Nullable FooterLayout find(byte[] outline) {
    for (FooterLayout known : layouts) {
      if (Arrays.equals(known.outline, outline)) {
        return known;
      }
    }
    return null;
  }

  private FooterLayout parseOutline(byte[] outline) {
    // Thrift reads byte by byte, and ByteArrayInputStream locks for each.
    InputStream input = ByteBufferInputStream.wrap(ByteBuffer.wrap(outline));
    FileMetaData file =
        MalformedException.parsing(
            null, () -> XTableFooterAccess.describe(Util.readFileMetaData(input)));
    MessageType schema = file.getSchema();
    if (bySchema.size() > 1 + REMEMBERED_COLUMNS / Math.max(1, schema.getFieldCount())) {
      bySchema.clear();
    }
    FileCalendar calendar = FileCalendar.of(file.getKeyValueMetaData());
    boolean skipsNaN = StoredColumn.skipsNaN(file.getCreatedBy());
    StoredColumn columns =
        bySchema.computeIfAbsent(
            List.of(schema, calendar, skipsNaN),
            key -> StoredColumn.root(schema, calendar, skipsNaN));
    return new FooterLayout(outline, file, columns);
  }
}
