package org.apache.xtable.engine.parquet.keys;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;

/**
 * Chooses the rows of a row group to read for a set of keys, by its statistics and page indexes.
 */
final class RowGroupPlan {
  /** With fewer rows, reading the indexes costs more than it can save. */
  private static final long FEWEST_INDEXED_ROWS = 5000;

  /** Parquet's reader loads all the pages that it is asked for at once. */
  private static final long SLICE_BYTES = 4 << 20;

  private final ParquetFileReader reader;
  private final long rows;
  private final List<StoredKey> keys;
  private final Map<StoredKey, ColumnChunkMetaData> chunks = new LinkedHashMap<>();

  RowGroupPlan(ParquetFileReader reader, BlockMetaData rowGroup, List<StoredKey> keys) {
    this.reader = reader;
    this.rows = rowGroup.getRowCount();
    this.keys = keys;
    for (StoredKey key : keys) {
      String[] path = key.column().map(ColumnDescriptor::getPath).orElse(null);
      rowGroup.getColumns().stream()
          .filter(chunk -> Arrays.equals(chunk.getPath().toArray(), path))
          .forEach(chunk -> chunks.put(key, chunk));
    }
  }

  /** The rows to read, in slices that are loaded one at a time. */
  List<RowRanges> slices() throws IOException {
    if (rows == 0 || !keys.stream().allMatch(this::mayMatch)) {
      return List.of();
    }
    RowRanges wanted = RowRanges.createSingle(rows);
    if (chunks.isEmpty()
        || rows < FEWEST_INDEXED_ROWS
        || chunks.values().stream().anyMatch(chunk -> chunk.getOffsetIndexReference() == null)) {
      return List.of(wanted);
    }
    for (Map.Entry<StoredKey, ColumnChunkMetaData> chunk : chunks.entrySet()) {
      ColumnIndex index =
          isFilter(chunk.getKey()) ? reader.readColumnIndex(chunk.getValue()) : null;
      if (index != null) {
        RowRanges matching =
            RowRanges.create(
                rows,
                pagesThatMayMatch(chunk.getKey(), index).iterator(),
                reader.readOffsetIndex(chunk.getValue()));
        wanted = RowRanges.intersection(wanted, matching);
      }
    }
    List<RowRanges> slices =
        bytes() <= SLICE_BYTES ? new ArrayList<>(List.of(wanted)) : cut(wanted);
    slices.removeIf(slice -> slice.rowCount() == 0);
    return slices;
  }

  private List<RowRanges> cut(RowRanges wanted) throws IOException {
    OffsetIndex pages =
        reader.readOffsetIndex(
            Collections.max(
                chunks.values(), Comparator.comparingLong(ColumnChunkMetaData::getTotalSize)));
    int each = (int) Math.max(1, pages.getPageCount() * SLICE_BYTES / bytes());
    List<RowRanges> slices = new ArrayList<>();
    for (int first = 0; first < pages.getPageCount(); first += each) {
      IntStream part = IntStream.range(first, Math.min(first + each, pages.getPageCount()));
      slices.add(RowRanges.intersection(wanted, RowRanges.create(rows, part.iterator(), pages)));
    }
    return slices;
  }

  /** About how much of the file a slice loads. */
  long bytesOf(RowRanges slice) {
    return (long) ((double) bytes() * slice.rowCount() / rows);
  }

  private long bytes() {
    return chunks.values().stream().mapToLong(ColumnChunkMetaData::getTotalSize).sum();
  }

  private static boolean isFilter(StoredKey key) {
    return key.codes().isSealed() && key.values().isPresent();
  }

  private boolean mayMatch(StoredKey key) {
    if (key.column().isEmpty()) {
      return !key.codes().isSealed() || key.codeAtLevel(0) != LongCodes.ABSENT;
    }
    if (!isFilter(key)) {
      return true;
    }
    Statistics<?> statistics = requireNonNull(chunks.get(key)).getStatistics();
    if (key.codes().hasNull() && statistics.getNumNulls() != 0) {
      return true;
    }
    return statistics.hasNonNullValue()
        ? key.values()
            .orElseThrow()
            .mayMatch(
                ByteBuffer.wrap(statistics.getMinBytes()),
                ByteBuffer.wrap(statistics.getMaxBytes()))
        : statistics.getNumNulls() != rows;
  }

  private static IntStream pagesThatMayMatch(StoredKey key, ColumnIndex index) {
    List<Boolean> onlyNulls = index.getNullPages();
    List<Long> nulls = index.getNullCounts();
    List<ByteBuffer> least = index.getMinValues();
    List<ByteBuffer> greatest = index.getMaxValues();
    StoredValues values = key.values().orElseThrow();
    boolean wantsNull = key.codes().hasNull();
    return IntStream.range(0, onlyNulls.size())
        .filter(
            page ->
                (wantsNull && (nulls == null || nulls.get(page) != 0))
                    || (!onlyNulls.get(page)
                        && values.mayMatch(least.get(page), greatest.get(page))));
  }
}
