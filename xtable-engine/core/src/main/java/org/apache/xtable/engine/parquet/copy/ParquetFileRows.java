package org.apache.xtable.engine.parquet.copy;

import static org.apache.xtable.engine.storage.io.MalformedException.parsing;

import java.util.function.Consumer;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.io.IOUtils;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.xtable.engine.parquet.ParquetFiles;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a recipe's Parquet file as the source's own reader shows them. */
public final class ParquetFileRows implements AutoCloseable {
  /** A column has a page and its dictionary inflated, each of a megabyte with most writers. */
  private static final long HEAP_PER_COLUMN = 2 << 20;

  private static final long HEAP_PER_STORED_BYTE = 6;

  private final Recipe recipe;
  private final ParquetFileReader reader;
  private final RowAssembly assembly;

  /** Null if each row group is to be loaded whole. */
  private final @Nullable Storage storage;

  private int nextRowGroup;
  private long leftInRowGroup;
  private MalformedException.Parsing<@Nullable Object[]> next;
  private @Nullable FSDataInputStream streamed;
  private @Nullable CompressionCodecFactory codecs;

  private ParquetFileRows(Recipe recipe, ParquetFileReader reader, @Nullable Storage storage) {
    this.recipe = recipe;
    this.reader = reader;
    this.assembly = new RowAssembly(recipe, StoredColumn.rootOf(reader.getFileMetaData()));
    this.storage = storage;
    this.next = assembly::rowWithoutColumns;
  }

  /** An upper estimate of the heap that reading the file takes. */
  public static long heapBytes(Recipe recipe) {
    long columns =
        recipe.stored().allFields().values().stream()
            .filter(field -> !field.type().isNested())
            .count();
    return Math.min(
        StreamedPages.BUFFER_BYTES + HEAP_PER_COLUMN * columns,
        HEAP_PER_STORED_BYTE * recipe.size());
  }

  /** Passes on each row, as {@link RowWriter} takes it. Deleted rows are among them. */
  public static void read(Recipe recipe, Storage storage, Consumer<@Nullable Object[]> rows) {
    open(recipe, storage).drainTo(rows);
  }

  /** The same, for Parquet that is not a whole file on storage. Each row group is loaded whole. */
  public static void read(
      Recipe recipe,
      MalformedException.Parsing<ParquetFileReader> opening,
      Consumer<@Nullable Object[]> rows) {
    open(recipe, opening, null).drainTo(rows);
  }

  /** For a caller that takes the rows one by one. */
  public static ParquetFileRows open(Recipe recipe, Storage storage) {
    return open(recipe, () -> ParquetFiles.open(storage, recipe.file(), recipe.size()), storage);
  }

  private static ParquetFileRows open(
      Recipe recipe,
      MalformedException.Parsing<ParquetFileReader> opening,
      @Nullable Storage storage) {
    ParquetFileReader reader = parsing(recipe.file(), opening);
    try {
      return new ParquetFileRows(recipe, reader, storage);
    } catch (RuntimeException problem) {
      IOUtils.closeStream(reader);
      throw problem;
    }
  }

  private void drainTo(Consumer<@Nullable Object[]> rows) {
    try {
      while (hasNext()) {
        rows.accept(next());
      }
    } finally {
      close();
    }
  }

  public boolean hasNext() {
    while (leftInRowGroup == 0 && nextRowGroup < reader.getRowGroups().size()) {
      endRowGroup();
      startRowGroup(nextRowGroup++);
    }
    return leftInRowGroup > 0;
  }

  /** Must follow {@link #hasNext}. */
  public @Nullable Object[] next() {
    leftInRowGroup--;
    return parsing(recipe.file(), next);
  }

  private void startRowGroup(int index) {
    BlockMetaData rowGroup = reader.getRowGroups().get(index);
    leftInRowGroup = rowGroup.getRowCount();
    if (assembly.columns().getFieldCount() == 0 || leftInRowGroup == 0) {
      return;
    }
    PageReadStore pages = pagesOf(index, rowGroup);
    FileMetaData footer = reader.getFileMetaData();
    RecordReader<@Nullable Object[]> records =
        parsing(
            recipe.file(),
            () ->
                new ColumnIOFactory(footer.getCreatedBy())
                    .getColumnIO(assembly.columns(), footer.getSchema())
                    .getRecordReader(pages, assembly));
    next = records::read;
  }

  private PageReadStore pagesOf(int index, BlockMetaData rowGroup) {
    if (storage == null || StreamedPages.fitInBuffer(rowGroup, assembly.columns())) {
      reader.setRequestedSchema(assembly.columns());
      return parsing(recipe.file(), () -> reader.readRowGroup(index));
    }
    codecs = ParquetFiles.codecs();
    streamed = storage.openForRanges(recipe.file(), recipe.size());
    return new StreamedPages(recipe, streamed, codecs, rowGroup, assembly.columns());
  }

  /** Lets go of its pages before the next row group is loaded. */
  private void endRowGroup() {
    next = assembly::rowWithoutColumns;
    IOUtils.closeStream(streamed);
    streamed = null;
    if (codecs != null) {
      codecs.release();
      codecs = null;
    }
  }

  @Override
  public void close() {
    endRowGroup();
    IOUtils.closeStream(reader);
  }
}
