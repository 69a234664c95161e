package org.apache.xtable.engine.parquet.keys;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.storage.io.MalformedException.parsing;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parquet.ParquetFiles;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file's keys as codes, in runs of rows. For a sealed set it skips rows that cannot match.
 */
final class KeyFile {
  private static final int ROWS_PER_RUN = 4096;

  /** What a column takes beside its loaded bytes: one page and a dictionary, both decompressed. */
  private static final long BYTES_PER_CURSOR = 3 << 20;

  private static final long MOST_BYTES_PER_VALUE = 32;

  private final Storage storage;
  private final Location file;
  private final long size;
  private final List<KeyColumn> columns;
  private final List<ColumnCodes> codes;
  private final Map<Integer, @Nullable Serializable> constants;

  KeyFile(
      Storage storage,
      Location file,
      long size,
      List<KeyColumn> columns,
      List<ColumnCodes> codes,
      Map<Integer, @Nullable Serializable> constants) {
    this.storage = storage;
    this.file = file;
    this.size = size;
    this.columns = columns;
    this.codes = codes;
    this.constants = constants;
  }

  void forEachRun(Consumer<Run> action) {
    try (ParquetFileReader reader = parsing(file, () -> ParquetFiles.open(storage, file, size))) {
      MessageType schema = reader.getFileMetaData().getSchema();
      List<StoredKey> keys = new ArrayList<>();
      for (int i = 0; i < columns.size(); i++) {
        keys.add(
            StoredKey.find(
                schema, columns.get(i), codes.get(i), constants.containsKey(i), constants.get(i)));
      }
      reader.setRequestedSchema(
          keys.stream().flatMap(key -> key.column().stream()).collect(toList()));
      long start = 0;
      for (int index = 0; index < reader.getRowGroups().size(); index++) {
        BlockMetaData rowGroup = reader.getRowGroups().get(index);
        RowGroupPlan plan = new RowGroupPlan(reader, rowGroup, keys);
        for (RowRanges slice : parsing(file, plan::slices)) {
          Run run = new Run(reader, index, slice, keys, start);
          long decoded = Math.min(BYTES_PER_CURSOR, MOST_BYTES_PER_VALUE * slice.rowCount());
          withRoomFor(plan.bytesOf(slice) + decoded * keys.size(), () -> run.forEach(action));
        }
        start += rowGroup.getRowCount();
      }
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
  }

  private void withRoomFor(long bytes, Runnable work) {
    MemoryAccount memory = storage.memory();
    if (codes.get(0).isSealed()) {
      memory.whileUsing(
          bytes,
          () -> {
            work.run();
            return true;
          });
      return;
    }
    // Whoever fills a set may pause to search other files, and must not wait for its own memory.
    try {
      memory.lend(this, bytes);
      work.run();
    } finally {
      memory.release(this);
    }
  }

  /** Consecutive rows of the file. A column is decoded only if its codes are asked for. */
  final class Run {
    private final ParquetFileReader reader;
    private final int rowGroup;
    private final RowRanges slice;
    private final List<StoredKey> keys;
    private final long rowGroupStart;
    private final Map<Integer, KeyCursor> cursors = new HashMap<>();
    private final Set<ColumnDescriptor> taken = new HashSet<>();
    private final int[][] buffers;
    private @Nullable PageReadStore pages;
    private long firstRow;
    private int count;

    private Run(
        ParquetFileReader reader,
        int rowGroup,
        RowRanges slice,
        List<StoredKey> keys,
        long rowGroupStart) {
      this.reader = reader;
      this.rowGroup = rowGroup;
      this.slice = slice;
      this.keys = keys;
      this.rowGroupStart = rowGroupStart;
      this.buffers = new int[keys.size()][(int) Math.min(ROWS_PER_RUN, slice.rowCount())];
    }

    private void forEach(Consumer<Run> action) {
      for (RowRanges.Range range : slice.getRanges()) {
        for (firstRow = range.from; firstRow <= range.to; firstRow += count) {
          count = (int) Math.min(ROWS_PER_RUN, range.to + 1 - firstRow);
          action.accept(this);
        }
      }
    }

    /** The position of the first row in the file. */
    long position() {
      return rowGroupStart + firstRow;
    }

    int size() {
      return count;
    }

    /** May be called once for each column. The caller may overwrite the array. */
    int[] codes(int column) {
      int[] buffer = buffers[column];
      StoredKey key = keys.get(column);
      if (key.column().isEmpty()) {
        Arrays.fill(buffer, 0, count, key.codeAtLevel(0));
        return buffer;
      }
      return parsing(
          file,
          () -> {
            cursor(column).read(firstRow, count, buffer);
            return buffer;
          });
    }

    private KeyCursor cursor(int column) throws IOException {
      KeyCursor cursor = cursors.get(column);
      if (cursor == null) {
        ColumnDescriptor stored = keys.get(column).column().orElseThrow();
        // Pages can be taken only once, and a missing column may go by another key's levels.
        if (!taken.add(stored) || pages == null) {
          boolean isWhole = slice.rowCount() == reader.getRowGroups().get(rowGroup).getRowCount();
          pages =
              isWhole
                  ? reader.readRowGroup(rowGroup)
                  : reader.readFilteredRowGroup(rowGroup, slice);
        }
        cursor = new KeyCursor(keys.get(column), stored, pages.getPageReader(stored));
        cursors.put(column, cursor);
      }
      return cursor;
    }
  }
}
