package org.apache.xtable.engine.parquet.footer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.parquet.format.converter.ParquetMetadataConverter.NO_FILTER;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Judged by Parquet's own reader of footers. */
class RowGroupsTest {
  private static final String BLOOM_FILTER = "org.apache.hudi.bloomfilter";
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          """
          message row {
            optional int64 number;
            optional int32 unsigned (INTEGER(32,false));
            optional double measure;
            optional binary text (STRING);
            optional fixed_len_byte_array(9) amount (DECIMAL(20,2));
            optional group nested { optional boolean flag; repeated float points; }
          }""");

  private final Random random = new Random(Long.getLong("xtable.seed", 1));
  @TempDir Path folder;

  @Test
  void agreesOnRandomFilesAsWritersOldAndNewLeaveThem() throws IOException {
    for (int file = 0; file < 40; file++) {
      FileMetaData footer = parse(whole(write(random.nextInt(60), Map.of())));
      footer.setCreated_by(random.nextBoolean() ? "parquet-mr version 1.6.0" : footer.created_by);
      if (random.nextInt(4) == 0) {
        footer.unsetColumn_orders();
      }
      footer.row_groups.forEach(group -> group.columns.forEach(chunk -> age(chunk.meta_data)));
      if (random.nextBoolean()) {
        footer.row_groups.forEach(group -> Collections.shuffle(group.columns, random));
      }
      assertAgrees(bytesOf(footer));
    }
  }

  @Test
  void knowsNothingOfAColumnThatARowGroupLacks() throws IOException {
    for (int lacking = 0; lacking < 3; lacking++) {
      FileMetaData footer = parse(whole(write(30, Map.of())));
      footer.row_groups.get(lacking).columns.remove(0);
      byte[] bytes = bytesOf(footer);

      ColumnSummary column =
          new RowGroups(bytes, new Leaves(judged(bytes).getFileMetaData())).column(0);

      assertThat(column.lacksBounds()).isTrue();
      assertThat(column.nullCount()).isNull();
    }
  }

  @ParameterizedTest
  @CsvSource({"430000, 10, 0", "430000, 50000, 0", "430000, 0, 0", "90000, 10, 90000"})
  void leavesOutALongBloomFilterAndNothingElse(int filterBytes, int laterBytes, int keptBytes)
      throws IOException {
    FileMetaData footer = parse(whole(write(25, Map.of())));
    KeyValue filter = new KeyValue(BLOOM_FILTER).setValue("A".repeat(filterBytes));
    footer.addToKey_value_metadata(filter);
    footer.addToKey_value_metadata(new KeyValue("later").setValue("B".repeat(laterBytes)));
    byte[] bytes = bytesOf(footer);
    ByteBuffer file = ByteBuffer.allocate(bytes.length + 8).order(ByteOrder.LITTLE_ENDIAN);
    Path path = folder.resolve("with-filter");
    byte[] content = new byte[file.capacity()];
    file.put(bytes).putInt(bytes.length).put("PAR1".getBytes(UTF_8)).flip().get(content);
    Files.write(path, content);
    filter.setValue("A".repeat(keptBytes));

    assertThat(parse(withoutFilter(path))).isEqualTo(footer);
  }

  @Test
  void keepsAllOfALongFooterWithNoBloomFilter() throws IOException {
    Path file = write(25, Map.of("other", "B".repeat(400_000)));

    assertThat(withoutFilter(file)).isEqualTo(whole(file));
    assertAgrees(whole(file));
  }

  @Test
  void hudisFilesShareOneOutline() throws IOException {
    Map<String, String> first = Map.of(BLOOM_FILTER, "A", "hoodie_min_record_key", "1");
    Map<String, String> second = Map.of(BLOOM_FILTER, "BB", "hoodie_min_record_key", "22");

    assertThat(FooterOutline.of(whole(write(3, first))))
        .isEqualTo(FooterOutline.of(whole(write(14, second))));
  }

  private static void assertAgrees(byte[] footer) throws IOException {
    ParquetMetadata judged = judged(footer);
    Leaves leaves = new Leaves(judged.getFileMetaData());
    RowGroups ours = new RowGroups(footer, leaves);

    assertThat(ours.recordCount())
        .isEqualTo(judged.getBlocks().stream().mapToLong(group -> group.getRowCount()).sum());
    for (ColumnDescriptor column : SCHEMA.getColumns()) {
      List<String> path = List.of(column.getPath());
      List<ColumnChunkMetaData> chunks =
          judged.getBlocks().stream()
              .flatMap(group -> group.getColumns().stream())
              .filter(chunk -> List.of(chunk.getPath().toArray()).equals(path))
              .toList();
      ColumnSummary summary = ours.column(leaves.numberOf(path));
      assertThat(summary == null).isEqualTo(chunks.isEmpty());
      if (summary != null) {
        assertAgrees(summary, chunks);
      }
    }
  }

  private static void assertAgrees(ColumnSummary ours, List<ColumnChunkMetaData> chunks) {
    Statistics<?> merged = Statistics.createStats(chunks.get(0).getPrimitiveType());
    chunks.forEach(chunk -> merged.mergeStatistics(chunk.getStatistics()));
    boolean counted = chunks.stream().allMatch(chunk -> chunk.getStatistics().isNumNullsSet());

    assertThat(ours.nullCount()).isEqualTo(counted ? merged.getNumNulls() : null);
    assertThat(ours.lacksBounds())
        .isEqualTo(
            chunks.stream()
                .anyMatch(
                    chunk ->
                        !chunk.getStatistics().hasNonNullValue()
                            && chunk.getStatistics().getNumNulls() != chunk.getValueCount()));
    assertThat(ours.hasValues()).isEqualTo(merged.hasNonNullValue());
    if (ours.hasValues()) {
      assertThat(List.of(ours.least(), ours.greatest()))
          .isEqualTo(List.of(merged.genericGetMin(), merged.genericGetMax()));
    }
  }

  /** Now and then takes away a part of the statistics that older writers leave out. */
  private void age(org.apache.parquet.format.ColumnMetaData chunk) {
    switch (random.nextInt(20)) {
      case 0 -> chunk.unsetStatistics();
      case 1 -> chunk.statistics.unsetNull_count();
      case 2, 3 ->
          chunk
              .statistics
              .setMin(chunk.statistics.getMin_value())
              .setMax(chunk.statistics.getMax_value())
              .unsetMin_value();
      default -> {}
    }
  }

  private Path write(int rows, Map<String, String> properties) throws IOException {
    Path file = folder.resolve(UUID.randomUUID().toString());
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(Engines.HADOOP)
            .withType(SCHEMA)
            .withRowGroupRowCountLimit(10)
            .withExtraMetaData(properties)
            .build()) {
      int nullsIn100 = List.of(0, 30, 95).get(random.nextInt(3));
      for (int i = 0; i < rows; i++) {
        Group row = new SimpleGroup(SCHEMA);
        for (Consumer<Group> value : randomValues()) {
          if (random.nextInt(100) >= nullsIn100) {
            value.accept(row);
          }
        }
        writer.write(row);
      }
    }
    return file;
  }

  private List<Consumer<Group>> randomValues() {
    double[] oddities = {Double.NaN, 0.0, -0.0, Double.NEGATIVE_INFINITY};
    return List.of(
        row -> row.add("number", random.nextLong()),
        row -> row.add("unsigned", random.nextInt()),
        row ->
            row.add(
                "measure",
                random.nextInt(20) == 0 ? oddities[random.nextInt(4)] : random.nextGaussian()),
        row -> row.add("text", randomBytes(random.nextInt(6))),
        row -> row.add("amount", randomBytes(9)),
        row ->
            row.addGroup("nested")
                .append("flag", random.nextBoolean())
                .append("points", random.nextFloat()));
  }

  private Binary randomBytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return Binary.fromConstantByteArray(bytes);
  }

  private static ParquetMetadata judged(byte[] footer) throws IOException {
    return new ParquetMetadataConverter()
        .readParquetMetadata(new ByteArrayInputStream(footer), NO_FILTER);
  }

  private static FileMetaData parse(byte[] footer) throws IOException {
    return Util.readFileMetaData(new ByteArrayInputStream(footer));
  }

  private static byte[] bytesOf(FileMetaData footer) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, bytes);
    return bytes.toByteArray();
  }

  private static byte[] whole(Path file) throws IOException {
    Storage storage = new Storage(Engines.HADOOP, file.getParent().toString());
    return FooterBytes.read(storage, storage.locate(file.toString()), Files.size(file));
  }

  private static byte[] withoutFilter(Path file) throws IOException {
    Storage storage = new Storage(Engines.HADOOP, file.getParent().toString());
    return FooterBytes.readWithoutBloomFilter(
        storage, storage.locate(file.toString()), Files.size(file));
  }
}
