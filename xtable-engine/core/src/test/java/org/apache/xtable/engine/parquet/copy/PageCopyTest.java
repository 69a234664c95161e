package org.apache.xtable.engine.parquet.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.testing.Engines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The source's files are not compressed, so a chunk that is was written again. */
class PageCopyTest {
  private static final int ROWS = 11_000;

  @TempDir Path folder;

  private static Field field(String name, Kind kind) {
    return Field.of(name, DataType.of(kind), true);
  }

  private static DataType listOf(DataType element) {
    return DataType.list(Field.of(Field.ELEMENT, element, true));
  }

  private static TableSchema schema(List<Field> fields) {
    return new TableSchema(fields, TableSchema.Lookup.BY_NAME, Set.of());
  }

  private static ParquetFileReader open(Path file) throws IOException {
    return ParquetFileReader.open(new LocalInputFile(file));
  }

  private static List<String> rewrittenColumns(Path copy) throws IOException {
    try (ParquetFileReader reader = open(copy)) {
      return reader.getRowGroups().get(0).getColumns().stream()
          .filter(chunk -> chunk.getCodec() != CompressionCodecName.UNCOMPRESSED)
          .map(chunk -> chunk.getPath().toDotString())
          .toList();
    }
  }

  private static void assertSameRowsAsWhenDecoded(RowCopy file, Recipe recipe) {
    assertThat(file.rowsIn(file.writeInCheapestForm(recipe)))
        .isNotEmpty()
        .isEqualTo(file.rows(recipe));
  }

  private RowCopy manyRows() {
    return new RowCopy(
        folder,
        "required int32 n; optional binary gone (UTF8); optional int32 widened; optional binary s (UTF8);",
        Map.of("parquet.avro.schema", "stale"),
        IntStream.range(0, ROWS)
            .<Consumer<Group>>mapToObj(
                n ->
                    row ->
                        row.append("n", n)
                            .append("gone", "erased")
                            .append("widened", -n)
                            .append("s", "v" + n))
            .toList());
  }

  private static Recipe partitioned(RowCopy file) {
    return file.recipe(
        schema(
            List.of(
                field("p", Kind.STRING),
                field("s", Kind.STRING),
                field("widened", Kind.LONG),
                field("n", Kind.INT))),
        Partition.of(
            List.of(PartitionField.identity(ColumnPath.of("p"))),
            List.of(Optional.of(Value.ofString("x")))));
  }

  @Test
  void collectionsGetThreeLevelsAndIdsAndKeepTheirPages() throws IOException {
    RowCopy file =
        new RowCopy(
            folder,
            """
            optional group three (LIST) { repeated group bag { optional int32 item; } }
            optional group two (LIST) { repeated group array { optional int32 gone; optional int32 n; } }
            required group deep (LIST) { repeated group array (LIST) { repeated int32 array; } }
            repeated int32 bare;
            optional group m (MAP) { repeated group map (MAP_KEY_VALUE) { required binary k (UTF8); optional int32 v (INT_8); } }
            """,
            Map.of(),
            List.of(
                row -> {
                  Group three = row.addGroup("three");
                  three.addGroup("bag").append("item", 1);
                  three.addGroup("bag");
                  Group two = row.addGroup("two");
                  two.addGroup("array").append("n", 2).append("gone", 9);
                  two.addGroup("array");
                  Group deep = row.addGroup("deep");
                  deep.addGroup("array").append("array", 5).append("array", 6);
                  deep.addGroup("array");
                  row.append("bare", 3).append("bare", 4);
                  row.addGroup("m").addGroup("map").append("k", "a").append("v", 7);
                },
                row -> {
                  row.addGroup("two");
                  row.addGroup("deep");
                }));
    DataType integer = DataType.of(Kind.INT);
    Field key = Field.of(Field.KEY, DataType.of(Kind.STRING), false).withId(2);
    DataType struct = DataType.struct(List.of(field("n", Kind.INT)));
    Recipe recipe =
        file.recipe(
            Field.of("m", DataType.map(key, field(Field.VALUE, Kind.INT).withId(3)), true)
                .withId(1),
            Field.of("THREE", listOf(integer), true),
            Field.of("two", listOf(struct), true),
            Field.of("deep", listOf(listOf(integer)), true),
            Field.of("bare", listOf(integer), true));

    assertSameRowsAsWhenDecoded(file, recipe);
    Path copy = file.writeInCheapestForm(recipe);
    assertThat(rewrittenColumns(copy)).isEmpty();
    try (ParquetFileReader reader = open(copy)) {
      assertThat(reader.getFileMetaData().getSchema().toString())
          .isEqualTo(
              MessageTypeParser.parseMessageType(
                      """
                      message table {
                        optional group m (MAP) = 1 { repeated group key_value {
                          required binary key (STRING) = 2; optional int32 value = 3; } }
                        optional group THREE (LIST) { repeated group list { optional int32 element; } }
                        optional group two (LIST) { repeated group list {
                          required group element { optional int32 n; } } }
                        required group deep (LIST) { repeated group list {
                          required group element (LIST) { repeated group list { required int32 element; } } } }
                        required group bare (LIST) { repeated group list { required int32 element; } }
                      }
                      """)
                  .toString());
    }
  }

  @Test
  void onlyChangedColumnsAreDecodedAndNothingStaleIsCarriedAlong() throws IOException {
    RowCopy file = manyRows();
    Recipe recipe = partitioned(file);

    assertSameRowsAsWhenDecoded(file, recipe);
    Path copy = file.writeInCheapestForm(recipe);
    assertThat(rewrittenColumns(copy)).containsExactly("widened");
    assertThat(copy).hasSameBinaryContentAs(file.writeInCheapestForm(recipe));
    assertThat(Files.readString(copy, ISO_8859_1))
        .contains("v10999", "org.apache.spark.version")
        .doesNotContain("erased", "stale");
  }

  @Test
  void chunksThatTheOperatingSystemMovesGiveTheSameBytes() {
    RowCopy file =
        new RowCopy(
            folder,
            "required int32 n; optional binary s (UTF8);",
            Map.of(),
            IntStream.range(0, ROWS)
                .<Consumer<Group>>mapToObj(
                    n -> row -> row.append("n", n).append("s", "long".repeat(20) + n))
                .toList());
    Recipe recipe = file.recipe(field("s", Kind.STRING), field("n", Kind.INT));
    assertThat(file.writeAsSideFile(recipe))
        .hasSameBinaryContentAs(file.writeInCheapestForm(recipe));
  }

  @Test
  void pageIndexesAndBloomFiltersFollowTheirChunks() throws IOException {
    RowCopy file = manyRows();
    Path copy = file.writeInCheapestForm(partitioned(file));

    try (ParquetFileReader reader = open(copy)) {
      BlockMetaData second = reader.getRowGroups().get(1);
      ColumnChunkMetaData text = second.getColumns().get(1);
      BloomFilter filter = reader.readBloomFilter(text);
      assertThat(filter.findHash(filter.hash(Binary.fromString("v7321")))).isTrue();
      assertThat(filter.findHash(filter.hash(Binary.fromString("v1")))).isFalse();
      assertThat(reader.readColumnIndex(text).getMinValues()).hasSize(5);
    }
    List<String> found = new ArrayList<>();
    // Without the filter of records, just the pages that the indexes pick are read.
    try (ParquetReader<Group> reader =
        ParquetReader.builder(new GroupReadSupport(), new org.apache.hadoop.fs.Path(copy.toUri()))
            .withConf(Engines.HADOOP)
            .withFilter(FilterCompat.get(FilterApi.eq(FilterApi.intColumn("n"), 7321)))
            .useRecordFilter(false)
            .build()) {
      for (Group row; (row = reader.read()) != null; ) {
        found.add(row.getString("p", 0) + row.getString("s", 0) + row.getLong("widened", 0));
      }
    }
    assertThat(found).isEqualTo(IntStream.range(7000, 8000).mapToObj(n -> "xv" + n + -n).toList());
  }

  @Test
  void partitionValuesOfEveryTypeBecomeColumns() throws IOException {
    RowCopy file =
        new RowCopy(
            folder,
            "required int32 n; optional binary p0 (UTF8);",
            Map.of(),
            IntStream.range(0, 11)
                .<Consumer<Group>>mapToObj(n -> row -> row.append("n", n).append("p0", "stale"))
                .toList());
    List<Map.Entry<DataType, Optional<Value>>> values =
        Arrays.asList(
            valued(DataType.of(Kind.STRING), Value.ofString("é")),
            valued(DataType.of(Kind.STRING), Value.ofString("")),
            valued(DataType.of(Kind.BOOLEAN), Value.ofBoolean(true)),
            valued(DataType.of(Kind.BOOLEAN), Value.ofBoolean(false)),
            valued(DataType.of(Kind.BYTE), Value.ofLong(-128)),
            valued(DataType.of(Kind.DATE), Value.ofLong(-719_162)),
            valued(DataType.of(Kind.TIMESTAMP), Value.ofLong(1L << 50)),
            valued(DataType.of(Kind.FLOAT), Value.ofDouble(-1.5)),
            valued(DataType.of(Kind.DOUBLE), Value.ofDouble(Double.NaN)),
            valued(DataType.decimal(5, 2), Value.ofDecimal(new BigDecimal("-1.5"))),
            valued(DataType.decimal(15, 2), Value.ofDecimal(new BigDecimal("-1.25"))),
            valued(DataType.decimal(30, 2), Value.ofDecimal(new BigDecimal("-1.25"))),
            valued(DataType.fixed(2), Value.ofBytes(new byte[] {1, 2})),
            Map.entry(DataType.of(Kind.INT), Optional.empty()));
    List<Field> fields = new ArrayList<>(List.of(field("n", Kind.INT)));
    List<PartitionField> partitioning = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      fields.add(Field.of("p" + i, values.get(i).getKey(), i % 3 != 2));
      partitioning.add(PartitionField.identity(ColumnPath.of("p" + i)));
    }
    Recipe recipe =
        file.recipe(
            schema(fields),
            Partition.of(partitioning, values.stream().map(Map.Entry::getValue).toList()));

    assertSameRowsAsWhenDecoded(file, recipe);
    assertThat(rewrittenColumns(file.writeInCheapestForm(recipe))).isEmpty();
  }

  private static Map.Entry<DataType, Optional<Value>> valued(DataType type, Value value) {
    return Map.entry(type, Optional.of(value));
  }

  @Test
  void columnsThatSomeReaderWouldMisreadAreWrittenAgain() throws IOException {
    RowCopy file =
        new RowCopy(
            folder,
            """
            optional int32 n; optional int32 day (DATE); optional int64 ms (TIMESTAMP(MILLIS,true));
            optional binary code (UTF8); optional binary bytes (DECIMAL(5,2));
            optional int32 outgrown (DECIMAL(5,2)); optional int32 roomy (DECIMAL(5,2));
            optional fixed_len_byte_array(3) fixed (DECIMAL(5,2));
            optional int32 wraps; optional int32 tiny (INT_8);
            """,
            Map.of("org.apache.spark.version", "2.4.8"),
            List.of(row -> row.append("n", 1)));
    Recipe recipe =
        file.recipe(
            field("n", Kind.INT),
            field("day", Kind.DATE),
            field("ms", Kind.TIMESTAMP),
            field("code", Kind.STRING).withCharWidth(4),
            Field.of("bytes", DataType.decimal(5, 2), true),
            Field.of("outgrown", DataType.decimal(12, 2), true),
            Field.of("roomy", DataType.decimal(9, 2), true),
            Field.of("fixed", DataType.decimal(5, 2), true),
            field("wraps", Kind.BYTE),
            field("tiny", Kind.BYTE));

    assertThat(rewrittenColumns(file.writeInCheapestForm(recipe)))
        .containsExactly("day", "ms", "code", "bytes", "outgrown", "wraps");
  }

  @Test
  void aFieldThatMatchesTwoColumnsHolds() {
    RowCopy file =
        new RowCopy(
            folder,
            "optional int32 n; optional int32 N;",
            Map.of(),
            List.of(row -> row.append("n", 1)));

    Engines.assertThrowsHold(
        Holds.UNCLEAR_VALUES.code(),
        () -> file.writeInCheapestForm(file.recipe(field("n", Kind.INT))));
  }
}
