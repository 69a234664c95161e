package org.apache.xtable.engine.parquet;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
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

  private static final int PAGE_SIZE_HINT = 64 * 1024;

  private ParquetRows() {}

  /** Streams the rows of a file, with only the columns that the projection keeps. */
  public static void read(
      Storage storage,
      Location file,
      long size,
      UnaryOperator<MessageType> projection,
      Consumer<Group> action) {
    try (ParquetFileReader reader =
        MalformedException.parsing(file, () -> open(storage, file, size))) {
      MessageType stored = reader.getFileMetaData().getSchema();
      MessageType wanted = MalformedException.parsing(file, () -> projection.apply(stored));
      if (wanted.getFieldCount() == 0) {
        return;
      }
      reader.setRequestedSchema(wanted);
      MessageColumnIO columns = new ColumnIOFactory().getColumnIO(wanted, stored);
      try {
        for (int rowGroup = 0; rowGroup < reader.getRowGroups().size(); rowGroup++) {
          for (Parsing<PageReadStore> slice :
              RowGroupSlices.of(reader, rowGroup, wanted, storage.memory())) {
            PageReadStore pages = MalformedException.parsing(file, slice);
            RecordReader<Group> rows =
                MalformedException.parsing(
                    file, () -> columns.getRecordReader(pages, new GroupRecordConverter(wanted)));
            for (long row = 0; row < pages.getRowCount(); row++) {
              action.accept(MalformedException.parsing(file, rows::read));
            }
          }
        }
      } finally {
        storage.memory().release(reader);
      }
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
  }

  /** Writes a file so small that its buffers need not be booked. */
  public static long write(
      OutputStream output, MessageType schema, Consumer<Consumer<Group>> producer)
      throws IOException {
    return write(output, schema, new MemoryAccount(), producer);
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
    FSDataOutputStream file = new FSDataOutputStream(new BorrowedOutput(output), null);
    long rowGroupBytes = Math.max(SMALLEST_ROW_GROUP_BYTES, heap.lend(file, ROW_GROUP_BYTES));
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(fileOver(file))
            .withConf(new Configuration(false))
            .withType(schema)
            .withCodecFactory(codecs())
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

  /** Given an empty configuration, Parquet does not parse Hadoop's XML defaults for each file. */
  private static CompressionCodecFactory codecs() {
    Configuration configuration = new Configuration(false);
    configuration.setClassLoader(ParquetRows.class.getClassLoader());
    return new CodecFactory(configuration, PAGE_SIZE_HINT);
  }

  static ParquetFileReader open(Storage storage, Location file, long size) throws IOException {
    return ParquetFileReader.open(
        new StoredFile(storage, file, size),
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(codecs())
            .build());
  }

  private static OutputFile fileOver(FSDataOutputStream output) {
    return new OutputFile() {
      @Override
      public PositionOutputStream create(long blockSizeHint) {
        return HadoopStreams.wrap(output);
      }

      @Override
      public PositionOutputStream createOrOverwrite(long blockSizeHint) {
        return create(blockSizeHint);
      }

      @Override
      public boolean supportsBlockSize() {
        return false;
      }

      @Override
      public long defaultBlockSize() {
        return 0;
      }
    };
  }
}
