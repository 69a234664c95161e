package org.apache.xtable.engine.parquet;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.parquet.footer.FooterBytes;
import org.apache.xtable.engine.parquet.footer.FooterOutline;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Judged by Parquet's own Thrift reader. */
class FooterOutlineTest {
  @TempDir Path folder;

  /** Thrift writes a list of 15 or more in another way. */
  @ParameterizedTest
  @CsvSource({"1, 0", "1, 1", "14, 14", "15, 15", "200, 3"})
  void keepsEverythingButTheRows(int columns, int rowGroups) throws IOException {
    byte[] footer = footer(columns, rowGroups, "3.5.0");
    FileMetaData whole = parse(footer);
    assertThat(whole.getRow_groups()).hasSize(rowGroups);

    assertThat(parse(FooterOutline.of(footer)))
        .isEqualTo(whole.setNum_rows(0).setRow_groups(List.of()));
  }

  @Test
  void filesShareTheirColumnsOnlyIfSchemaAndCalendarAgree() throws IOException {
    FooterParser parser = new FooterParser();
    StoredColumn first = parser.parseColumns(footer(2, 1, "3.5.0"));

    assertThat(parser.parseColumns(footer(2, 3, "3.5.0"))).isSameAs(first);
    assertThat(parser.parseColumns(footer(3, 1, "3.5.0")).children()).hasSize(3);
    assertThat(
            parser.parseColumns(footer(2, 1, "2.4.8")).children().get(0).calendar().isJulian(false))
        .isTrue();
    assertThat(first.children().get(0).calendar().isJulian(false)).isFalse();
  }

  @Test
  void refusesAFooterThatIsCutAnywhere() throws IOException {
    byte[] footer = footer(2, 2, "3.5.0");

    for (int length = 0; length < footer.length; length++) {
      byte[] cut = Arrays.copyOf(footer, length);
      assertThatThrownBy(() -> FooterOutline.of(cut))
          .isInstanceOf(MalformedException.class)
          .hasMessageContaining("malformed");
    }
  }

  @Test
  void refusesEndlessNesting() {
    byte[] structsInStructs = new byte[1_000_000];
    Arrays.fill(structsInStructs, (byte) 0x1C);

    assertThatThrownBy(() -> FooterOutline.of(structsInStructs))
        .isInstanceOf(MalformedException.class)
        .hasMessageContaining("malformed");
  }

  private static FileMetaData parse(byte[] footer) throws IOException {
    return Util.readFileMetaData(new ByteArrayInputStream(footer));
  }

  private byte[] footer(int columns, int rowGroups, String sparkVersion) throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            IntStream.range(0, columns)
                .mapToObj(
                    column -> "optional int64 c%d (TIMESTAMP(MICROS,true));".formatted(column))
                .collect(joining(" ", "message row { ", " }")));
    Path file = folder.resolve(UUID.randomUUID().toString());
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(Engines.HADOOP)
            .withType(schema)
            .withRowGroupRowCountLimit(1)
            .withExtraMetaData(Map.of("org.apache.spark.version", sparkVersion))
            .build()) {
      for (long row = 0; row < rowGroups; row++) {
        writer.write(new SimpleGroup(schema).append("c0", row));
      }
    }
    Storage storage = new Storage(Engines.HADOOP, folder.toString());
    return FooterBytes.read(storage, storage.locate(file.toString()), Files.size(file));
  }
}
