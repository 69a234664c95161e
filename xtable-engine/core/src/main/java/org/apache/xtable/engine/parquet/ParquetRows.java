package org.apache.xtable.engine.parquet;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.BorrowedOutput;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.MalformedException.Parsing;

/** Reads and writes the Parquet files that are metadata: checkpoints and position deletes. */
public final class ParquetRows {
  /** A row group is buffered whole, in the job's heap. */
  private static final long ROW_GROUP_BYTES = 16L << 20;

  private static final long SMALLEST_ROW_GROUP_BYTES = 1L << 20;

  /** Parquet's default of 100 is too many, because a wide table's rows are large. */
  private static final int ROWS_BETWEEN_SIZE_CHECKS = 8;

  private ParquetRows() {}

  /** Streams the rows of a file, with only the columns that the projection keeps. */
  public static void read(
      Storage storage,
      Location file,
      long size,
      UnaryOperator<MessageType> projection,
      Consumer<Group> action) {
    try (ParquetFileReader reader =
        MalformedException.parsing(file, () -> ParquetFiles.open(storage, file, size))) {
      MessageType stored = reader.getFileMetaData().getSchema();
      MessageType wanted = MalformedException.parsing(file, () -> projection.apply(stored));
      if (wanted.getFieldCount() == 0) {
        return;
      }
      for (int rowGroup = 0; rowGroup < reader.getRowGroups().size(); rowGroup++) {
        readRowGroup(reader, file, rowGroup, wanted, storage.memory(), action);
      }
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
  }

  static void readRowGroup(
      ParquetFileReader reader,
      Location file,
      int rowGroup,
      MessageType wanted,
      MemoryAccount heap,
      Consumer<Group> action)
      throws IOException {
    reader.setRequestedSchema(wanted);
    MessageColumnIO columns =
        new ColumnIOFactory().getColumnIO(wanted, reader.getFileMetaData().getSchema());
    try {
      for (Parsing<PageReadStore> slice : RowGroupSlices.of(reader, rowGroup, wanted, heap)) {
        PageReadStore pages = MalformedException.parsing(file, slice);
        RecordReader<Group> rows =
            MalformedException.parsing(
                file, () -> columns.getRecordReader(pages, new GroupRecordConverter(wanted)));
        for (long row = 0; row < pages.getRowCount(); row++) {
          action.accept(MalformedException.parsing(file, rows::read));
        }
      }
    } finally {
      heap.release(reader);
    }
  }

  /**
   * Writes the rows that the producer hands over, and leaves the stream open.
   *
   * @return the size of the file
   */
  public static long write(
      OutputStream output,
      MessageType schema,
      MemoryAccount heap,
      Consumer<Consumer<Group>> producer)
      throws IOException {
    return write(output, schema, heap, UnaryOperator.identity(), producer);
  }

  /**
   * Like {@link #write}, for rows in which one column of numbers only grows. It is stored as
   * differences, which take a few bits each. Parquet has that encoding in its second form of pages.
   */
  public static long writeAscending(
      OutputStream output,
      MessageType schema,
      String column,
      MemoryAccount heap,
      Consumer<Consumer<Group>> producer)
      throws IOException {
    return write(
        output,
        schema,
        heap,
        builder ->
            builder
                .withWriterVersion(WriterVersion.PARQUET_2_0)
                .withDictionaryEncoding(column, false),
        producer);
  }

  private static long write(
      OutputStream output,
      MessageType schema,
      MemoryAccount heap,
      UnaryOperator<ExampleParquetWriter.Builder> encoding,
      Consumer<Consumer<Group>> producer)
      throws IOException {
    FSDataOutputStream file = new FSDataOutputStream(new BorrowedOutput(output), null);
    long rowGroupBytes = Math.max(SMALLEST_ROW_GROUP_BYTES, heap.lend(file, ROW_GROUP_BYTES));
    try (ParquetWriter<Group> writer =
        encoding
            .apply(ExampleParquetWriter.builder(ParquetFiles.over(file)))
            .withConf(new Configuration(false))
            .withType(schema)
            .withCodecFactory(ParquetFiles.codecs())
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .withRowGroupSize(rowGroupBytes)
            .withMinRowCountForPageSizeCheck(ROWS_BETWEEN_SIZE_CHECKS)
            .build()) {
      producer.accept(
          row -> {
            try {
              writer.write(row);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } finally {
      heap.release(file);
    }
    return file.getPos();
  }
}
