package org.apache.xtable.engine.synthetic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.testing.Engines;

/** Makes data files of ten columns cheaply, as hard links to a few real ones. */
final class DataFiles {
  static final int FILES_PER_PARTITION = 100;
  private static final int MAX_LINKS = 50_000;
  private static final String COLUMNS =
      """
      message row { optional int64 id = 1; optional binary part (STRING) = 2; optional int32 quantity = 3;
        optional int64 customer = 4; optional double price = 5; optional binary name (STRING) = 6;
        optional binary city (STRING) = 7; optional int32 day (DATE) = 8;
        optional int64 created (TIMESTAMP(MICROS,true)) = 9; optional int64 total (DECIMAL(12,2)) = 10; }""";

  private static final ParquetReadOptions READ_OPTIONS =
      ParquetReadOptions.builder(new PlainParquetConfiguration()).build();

  private final Path table;
  private final MessageType schema;
  private Path original;
  private int links = MAX_LINKS;

  DataFiles(Path table, boolean withFieldIds) {
    this.table = table;
    this.schema =
        MessageTypeParser.parseMessageType(
            withFieldIds ? COLUMNS : COLUMNS.replaceAll(" = \\d+", ""));
  }

  static String partitionOf(int file) {
    return "p%05d".formatted(file / FILES_PER_PARTITION);
  }

  /** Returns the file's size. */
  long create(String relativePath) throws IOException {
    if (links++ == MAX_LINKS) {
      links = 0;
      original =
          Files.createDirectories(table.resolveSibling("originals"))
              .resolve(UUID.randomUUID().toString());
      try (ParquetWriter<Group> writer =
          ExampleParquetWriter.builder(new LocalOutputFile(original))
              .withConf(Engines.HADOOP)
              .withType(schema)
              .withExtraMetaData(Map.of("org.apache.spark.version", "3.5.0"))
              .build()) {
        writer.write(
            new SimpleGroup(schema)
                .append("id", 1L)
                .append("part", "p")
                .append("quantity", 2)
                .append("customer", 3L)
                .append("price", 4.5)
                .append("name", "name-1")
                .append("city", "Amsterdam")
                .append("day", 20_000)
                .append("created", 1_700_000_000_000_000L)
                .append("total", 150L));
      }
    }
    Path file = table.resolve(relativePath);
    if (!Files.isDirectory(file.getParent())) {
      Files.createDirectories(file.getParent());
    }
    return Files.size(Files.createLink(file, original));
  }

  /** Reads one footer with Parquet's own reader. Returns the file's row count. */
  static long readFooter(String file) throws IOException {
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            new LocalInputFile(Path.of(file.substring(file.indexOf(':') + 1))), READ_OPTIONS)) {
      return reader.getRecordCount();
    }
  }

  /** A name that is the same in every process, so that an original file can be found again. */
  static UUID nameOf(long file) {
    return UUID.nameUUIDFromBytes(Long.toString(file).getBytes(UTF_8));
  }
}
