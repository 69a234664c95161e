package org.apache.xtable.engine.parquet.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TableSchema.Drift;
import org.apache.xtable.engine.model.TableSchema.Lookup;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.sql.SqlTypes;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A copy has the values that the source's reader shows, or is not made. */
class ConvertedValuesTest {
  @TempDir Path folder;

  private static TableSchema schemaOf(String reader, Field... fields) {
    return new TableSchema(
        List.of(fields),
        reader.equals("iceberg") ? Lookup.BY_ID_OR_EXACT_NAME : Lookup.BY_NAME,
        reader.equals("hudi") ? Set.of(Drift.FLOATS_AS_TEXT) : Set.of());
  }

  private List<String> copy(
      String column, Map<String, String> footer, Consumer<Group> row, TableSchema schema) {
    RowCopy file = new RowCopy(folder, column, footer, List.of(row));
    return file.rows(file.recipe(schema, Partition.NONE));
  }

  private List<String> copy(
      String reader, String column, String value, String type, Map<String, String> footer) {
    Field field = Field.of("c", SqlTypes.parse(type).orElseThrow(), true);
    return copy(
        "optional " + column + ";", footer, row -> add(row, value), schemaOf(reader, field));
  }

  private static void add(Group row, String value) {
    switch (row.getType().getType(0).asPrimitiveType().getPrimitiveTypeName()) {
      case INT32 -> row.add(0, Integer.parseInt(value));
      case INT64 -> row.add(0, Long.parseLong(value));
      case FLOAT -> row.add(0, Float.parseFloat(value));
      case DOUBLE -> row.add(0, Double.parseDouble(value));
      case INT96 -> row.add(0, new NanoTime(Integer.parseInt(value), 1999));
      case FIXED_LEN_BYTE_ARRAY ->
          row.add(0, Binary.fromConstantByteArray(new BigInteger(value).toByteArray()));
      default -> row.add(0, value);
    }
  }

  private static void assertHeld(ThrowingCallable copy, String code) {
    assertThatThrownBy(copy)
        .isInstanceOfSatisfying(
            HeldException.class,
            hold -> {
              assertThat(hold.code()).isEqualTo(code);
              assertThat(hold.isEndedBySideFiles()).isFalse();
            });
  }

  /** A decimal comes out as its unscaled value. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          delta   | int32 c                                  | -7         | long          | -7
          delta   | int32 c                                  | -7         | decimal(12,2) | -700
          delta   | int32 c (INTEGER(32,false))              | -1         | long          | 4294967295
          delta   | int32 c (DATE)                           | 2          | timestamp_ntz | 172800000000
          delta   | fixed_len_byte_array(2) c (DECIMAL(4,1)) | -1234      | decimal(9,3)  | -123400
          delta   | int96 c                                  | 2440587    | timestamp     | -86399999999
          iceberg | int64 c (TIMESTAMP(MILLIS,true))         | -5         | timestamp     | -5000
          iceberg | binary c                                 | Zürich     | string        | Zürich
          iceberg | float c                                  | 0.1        | double        | 0.10000000149011612
          hudi    | float c                                  | 0.1        | double        | 0.1
          hudi    | int32 c                                  | 16777217   | float         | 1.6777216E7
          hudi    | double c                                 | 1e21       | string        | 1.0E21
          hudi    | int32 c (DECIMAL(5,3))                   | -500       | string        | -0.500
          hudi    | int32 c (DATE)                           | 19782      | string        | 2024-02-29
          hudi    | binary c (STRING)                        | 2024-02-29 | date          | 19782
          hudi    | binary c (STRING)                        | 1.005      | decimal(9,2)  | 101
          hudi    | binary c (STRING)                        | 1e-99999999 | decimal(9,2) | 0
          """)
  void aStoredValueIsConvertedAsItsReaderDoes(
      String reader, String column, String value, String type, String expected) {
    assertThat(copy(reader, column, value, type, Map.of())).containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          delta   | int64 c                     | 1          | integer      | STORED_TYPE
          delta   | int32 c                     | 1          | string       | STORED_TYPE
          delta   | int64 c                     | 1          | timestamp    | STORED_TYPE
          iceberg | int32 c                     | 1          | double       | STORED_TYPE
          iceberg | int32 c (DECIMAL(5,1))      | 1          | decimal(9,2) | STORED_TYPE
          hudi    | int32 c (INTEGER(32,false)) | 1          | long         | STORED_TYPE
          hudi    | binary c (STRING)           | seven      | decimal(9,2) | UNCLEAR_VALUES
          hudi    | binary c (STRING)           | 1e99999999 | decimal(9,2) | UNCLEAR_VALUES
          hudi    | binary c (STRING)           | 2024-2-3   | date         | UNCLEAR_VALUES
          hudi    | float c                     | 1.005      | decimal(9,2) | UNCLEAR_VALUES
          hudi    | int64 c (DECIMAL(12,10))    | 1          | string       | UNCLEAR_VALUES
          """)
  void aValueThatItsReadersDoNotAgreeOnHolds(
      String reader, String column, String value, String type, String code) {
    assertHeld(() -> copy(reader, column, value, type, Map.of()), code);
  }

  /** The days are 0001-01-01, the Julian 1000-02-29 and 1582-10-04. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          delta   | int32 c (DATE)                    | -719164            | date          | -719162
          hudi    | int32 c (DATE)                    | -354221            | date          | -354226
          delta   | int32 c (DATE)                    | -141428            | date          | -141438
          iceberg | int32 c (DATE)                    | -141428            | date          | -141428
          delta   | int64 c (TIMESTAMP(MILLIS,true))  | -12219296400001    | timestamp     | -12220160400001000
          delta   | int64 c (TIMESTAMP(MILLIS,true))  | -12219296400000    | timestamp     | -12219296400000000
          delta   | int64 c (TIMESTAMP(MICROS,false)) | -12219296400000001 | timestamp_ntz | -12219296400000001
          """)
  void onlySparksReaderConvertsTheJulianCalendar(
      String reader, String column, String value, String type, String expected) {
    Map<String, String> footer =
        Map.of("org.apache.spark.version", "2.4.8", "org.apache.spark.timeZone", "GMT+01:00");

    assertThat(copy(reader, column, value, type, footer)).containsExactly(expected);
  }

  @Test
  void aJulianTimestampOfNoZoneHoldsOnlyIfItIsEarly() {
    Map<String, String> footer = Map.of("org.apache.spark.version", "3.0.3");

    assertThat(copy("delta", "int96 c", "2440588", "timestamp", footer)).containsExactly("1");
    assertHeld(() -> copy("delta", "int96 c", "2300000", "timestamp", footer), "UNCLEAR_VALUES");
  }

  @Test
  void charsArePaddedAndMissingFieldsGetTheirDefaults() {
    DataType text = DataType.of(Kind.STRING);
    Field seven = Field.of("n", DataType.of(Kind.INT), false).withDefault(Value.ofLong(7));
    TableSchema schema =
        schemaOf(
            "iceberg",
            Field.of("c", text, true).withCharWidth(3),
            Field.of("d", text, true).withCharWidth(2).withDefault(Value.ofString("é")),
            Field.of("s", DataType.struct(List.of(seven)), true),
            Field.of("absent", DataType.struct(List.of(seven)), true));

    assertThat(
            copy(
                "optional binary c (STRING); optional group s { repeated int32 dropped; }",
                Map.of(),
                row ->
                    row.append("c", "😀").addGroup("s").append("dropped", 1).append("dropped", 2),
                schema))
        .containsExactly("😀   é  [7] -");
  }

  @Test
  void aFieldWithoutOneValueHolds() {
    Field n = Field.of("n", DataType.of(Kind.INT), true);
    String struct = "optional group s { optional int32 dropped; }";
    TableSchema emptied = schemaOf("delta", Field.of("s", DataType.struct(List.of(n)), true));
    TableSchema required = schemaOf("delta", Field.of("n", n.type(), false));

    assertThat(copy(struct, Map.of(), row -> {}, emptied)).containsExactly("-");
    assertHeld(() -> copy(struct, Map.of(), row -> row.addGroup("s"), emptied), "EMPTIED_STRUCT");
    assertHeld(() -> copy("optional int32 n;", Map.of(), row -> {}, required), "UNCLEAR_VALUES");
    assertHeld(
        () -> copy(struct, Map.of(), row -> {}, schemaOf("delta", n.withDefault(null))),
        "COLUMN_DEFAULT");
    assertHeld(
        () -> copy("optional int32 n; optional int32 N;", Map.of(), row -> {}, schemaOf("hudi", n)),
        "UNCLEAR_VALUES");
  }
}
