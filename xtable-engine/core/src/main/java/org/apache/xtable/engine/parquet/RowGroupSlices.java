package org.apache.xtable.engine.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.storage.io.MalformedException.Parsing;

/**
 * Splits a row group that does not fit in the memory budget into slices of a few pages. Parquet's
 * reader loads a row group whole, and those of the checkpoints that Spark writes have 128 MB.
 */
final class RowGroupSlices {
  /** Slices of less than this would cost more in reads than they save. */
  private static final long SMALLEST_SLICE = 1 << 20;

  private RowGroupSlices() {}

  /** Each slice loads its pages when it is run. The memory is booked under the reader. */
  static List<Parsing<PageReadStore>> of(
      ParquetFileReader reader, int rowGroup, MessageType wanted, MemoryAccount heap)
      throws IOException {
    BlockMetaData block = reader.getRowGroups().get(rowGroup);
    if (block.getRowCount() == 0) {
      return List.of();
    }
    List<ColumnChunkMetaData> chunks =
        block.getColumns().stream()
            .filter(chunk -> wanted.containsPath(chunk.getPath().toArray()))
            .collect(Collectors.toList());
    long bytes = chunks.stream().mapToLong(ColumnChunkMetaData::getTotalSize).sum();
    long room =
        bytes <= SMALLEST_SLICE ? bytes : Math.max(SMALLEST_SLICE, heap.lend(reader, bytes));
    if (room < bytes
        && chunks.stream().anyMatch(chunk -> chunk.getOffsetIndexReference() == null)) {
      // Without an index of its pages, it can only be loaded whole.
      heap.release(reader);
      heap.keep(reader, bytes);
      room = bytes;
    }
    if (room >= bytes) {
      return List.of(() -> reader.readRowGroup(rowGroup));
    }
    OffsetIndex pages =
        reader.readOffsetIndex(
            chunks.stream()
                .max(Comparator.comparingLong(ColumnChunkMetaData::getTotalSize))
                .orElseThrow());
    int pagesPerSlice = (int) Math.max(1, pages.getPageCount() * room / bytes);
    List<Parsing<PageReadStore>> slices = new ArrayList<>();
    for (int first = 0; first < pages.getPageCount(); first += pagesPerSlice) {
      IntStream slice =
          IntStream.range(first, Math.min(first + pagesPerSlice, pages.getPageCount()));
      RowRanges rows = RowRanges.create(block.getRowCount(), slice.iterator(), pages);
      slices.add(() -> reader.readFilteredRowGroup(rowGroup, rows));
    }
    return slices;
  }
}
