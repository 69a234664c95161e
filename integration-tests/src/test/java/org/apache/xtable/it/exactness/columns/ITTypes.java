package org.apache.xtable.it.exactness.columns;

import static org.apache.xtable.it.exactness.fixture.Expectation.exact;
import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.apache.xtable.it.exactness.fixture.IcebergEdits;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.AvroRecords;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;

/** Each type carries over, or holds the mirror by name. */
class ITTypes {
  @Sources
  void primitiveTypesCarryOver(SourceTable table) {
    table.create(
        "id INT, yes BOOLEAN, big BIGINT, f FLOAT, d DOUBLE, "
            + "cents DECIMAL(9, 2), money DECIMAL(18, 4), wide DECIMAL(38, 10), s STRING, "
            + "bytes BINARY, day DATE, ts TIMESTAMP");
    table.insert(
        """
        (1, false, -9223372036854775808, -1.5, -1e300, -9999999.99, -0.0001,
          -1234567890123456789012345678.0123456789, '', X'', DATE'1900-01-01',
          TIMESTAMP'1969-12-31 23:59:59.999999'),
        (2, true, 9223372036854775807, 0.1, 0.1, 0.01, 99999999999999.9999,
          0.0000000001, 'Zürich 😀', X'FF00', DATE'9999-12-31', TIMESTAMP'2262-04-12 00:00:00.000001'),
        (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
        """);
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors();

    if (table.targets().contains(HUDI)) {
      table.withHudiBounds().mirrors().judgeAt(Judge.Depth.EDGES);
      table.assertMirrors();
    }
  }

  /** Only Delta marks them as narrow in its files, and Hudi's reader fails on such a mark. */
  @Sources
  void bytesAndShortsBecomeIntegers(SourceTable table) {
    table.create("id INT, tiny TINYINT, small SMALLINT").insert("(1, -128, 32767), (2, 127, NULL)");
    table.assertMirrors(
        table.format() == DELTA ? held(HUDI, "HUDI_SMALL_INTEGER").saying("tiny") : exact(HUDI));
  }

  @Sources(value = DELTA, since = "4.0", needs = HUDI)
  void smallIntegersReachHudiOnceWidened(SourceTable table) {
    table.create("id INT, tiny TINYINT").insert("(1, -128)");
    table.followRemedy(held(HUDI, "HUDI_SMALL_INTEGER").saying("tiny")).assertMirrors();
  }

  @Sources
  void nestedTypesCarryOver(SourceTable table) {
    table.create(
        "id INT, numbers ARRAY<INT>, grid ARRAY<ARRAY<STRING>>, pairs ARRAY<STRUCT<a: INT, b: STRING>>, "
            + "tags MAP<STRING, ARRAY<BIGINT>>, deep STRUCT<inner: STRUCT<day: DATE>, n: DECIMAL(5, 1)>");
    table.insert(
        """
        (1, array(1, 2), array(array('a'), array('b', 'c')), array(named_struct('a', 1, 'b', 'x')),
          map('k', array(1L)), named_struct('inner', named_struct('day', DATE'2024-01-01'), 'n', 1.5)),
        (2, array(), array(), array(), map(), named_struct('inner', NULL, 'n', NULL)),
        (3, NULL, NULL, NULL, NULL, NULL)
        """);
    table.assertMirrors();
  }

  @Sources
  void listsOfOneFieldStructsAreNotTakenForListsOfValues(SourceTable table) {
    table.create("id INT, singles ARRAY<STRUCT<only: INT>>");
    table.insert("(1, array(named_struct('only', 1), named_struct('only', 2))), (2, NULL)");
    table.assertMirrors();
  }

  @Sources(since = "3.5")
  void timestampsWithoutAZoneCarryOver(SourceTable table) {
    table.create("id INT, local TIMESTAMP_NTZ");
    table.insert("(1, TIMESTAMP_NTZ'2024-03-10 02:30:00.000500'), (2, NULL)").assertMirrors();
    Contents contents = table.contents();
    for (Format target : table.targets()) {
      table.judge().assertExact(contents, table.read(target).inZone("America/Los_Angeles"));
    }
  }

  @Sources(DELTA)
  void int96TimestampsCarryOverAndMillisecondsHoldIceberg(SourceTable table) {
    String encoding = "spark.sql.parquet.outputTimestampType";
    table.create("id INT, ts TIMESTAMP").mirrors().judgeAt(Judge.Depth.EDGES);
    table.setting(encoding, "INT96").insert("(1, TIMESTAMP'2021-06-01 12:00:00.123456')");
    table
        .setting(encoding, "TIMESTAMP_MICROS")
        .insert("(2, TIMESTAMP'2022-06-01 12:00:00.1')")
        .sync();

    // Iceberg's reader would lose this row under any filter on it.
    table.setting(encoding, "TIMESTAMP_MILLIS").insert("(3, TIMESTAMP'2023-06-01 12:00:00.123')");
    table.assertMirrors(held(ICEBERG, "ICEBERG_MILLISECONDS").saying("column ts"));
    table.followRemedy(ICEBERG, "ICEBERG_MILLISECONDS").assertMirrors();
  }

  @Sources(DELTA)
  void aVoidColumnIsLeftOutAsDeltaLeavesItOut(SourceTable table) {
    table.save("SELECT 1 AS id, NULL AS note", "append", Map.of()).assertMirrors();
  }

  @Sources(DELTA)
  void charValuesThatFillTheirWidthAreMirrored(SourceTable table) {
    table
        .partitionedBy("region")
        .create(
            "id INT, country CHAR(2), name VARCHAR(4), address STRUCT<street: STRING, state: CHAR(3)>, rates MAP<CHAR(3), CHAR(1)>, region CHAR(2)");
    table.insert(
        """
      (1, 'DE', 'a', named_struct('street', 'x', 'state', 'BY '), map('EUR', '€'), 'EU'),
      (2, '😀é', NULL, NULL, NULL, 'EU'),
      (3, NULL, 'b', named_struct('street', '', 'state', NULL), map('US ', ' '), 'A ')
      """);
    table.assertMirrors();
  }

  @Sources(value = DELTA, since = "3.5")
  void aCharValueThatSparkPadsAsItReadsHolds(SourceTable table) {
    table.partitionedBy("region").create("id INT, codes ARRAY<CHAR(4)>, region CHAR(2)");
    table.insert("(1, array('abcd'), 'EU')").sync();
    table.insert("(2, array('ab'), 'EU')");
    table.assertMirrors(
        held(ICEBERG, "DELTA_CHAR_COLUMN").saying("codes"),
        held(HUDI, "DELTA_CHAR_COLUMN").saying("codes"));

    table.insert("(3, NULL, 'A')").followRemedy(ICEBERG, "DELTA_CHAR_COLUMN").assertMirrors();
    assertThat(table.query("SELECT codes[0], region FROM $t WHERE id > 1"))
        .containsExactlyInAnyOrder("ab  |EU", "null|A ");
  }

  @Sources
  void requiredColumnsCarryOver(SourceTable table) {
    table.create("id INT NOT NULL, name STRING").insert("(1, NULL), (2, 'b')").assertMirrors();
  }

  @Sources(value = HUDI, since = "3.5")
  void twoLevelListsOfStructsHoldIcebergUntilTheyAreRewritten(SourceTable table) {
    insertAvro(
        table,
        """
        {"type": "record", "name": "game", "fields": [
          {"name": "id", "type": "int"},
          {"name": "scores", "type": {"type": "array", "items": "int"}},
          {"name": "turns", "type": {"type": "array", "items":
            {"type": "record", "name": "turn", "fields": [{"name": "n", "type": "int"}]}}}]}
        """,
        """
        {"id": 1, "scores": [1, 2], "turns": [{"n": 3}, {"n": 4}]}
        {"id": 2, "scores": [], "turns": []}
        """);
    table.assertMirrors(held(ICEBERG, "ICEBERG_TWO_LEVEL_LIST"));

    table.followRemedy(ICEBERG, "ICEBERG_TWO_LEVEL_LIST").assertMirrors();
  }

  @Sources(value = HUDI, since = "3.5")
  void avroEnumsUnionsFixedAndLocalTimestampsCarryOver(SourceTable table) {
    insertAvro(
        table,
        """
        {"type": "record", "name": "card", "fields": [
          {"name": "id", "type": "int"},
          {"name": "suit", "type": {"type": "enum", "name": "suit", "symbols": ["SPADES", "HEARTS"]}},
          {"name": "note", "type": ["string", "null"]},
          {"name": "code", "type": {"type": "fixed", "name": "code", "size": 2}},
          {"name": "local", "type": {"type": "long", "logicalType": "local-timestamp-micros"}}]}
        """,
        """
        {"id": 1, "suit": "SPADES", "note": {"string": "a"}, "code": "ab", "local": 1500}
        {"id": 2, "suit": "HEARTS", "note": null, "code": "cd", "local": 1700000000000001}
        """);
    assertThat(table.contents().rows()).hasSize(2);
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors();
  }

  @Sources(value = ICEBERG, since = "3.5")
  void initialDefaultHoldsByName(SourceTable table) {
    table.property("format-version", "3").create("id INT").insert("(1)").sync();
    IcebergEdits.apply(
        table,
        iceberg ->
            iceberg
                .updateSchema()
                .addColumn("odd", Types.IntegerType.get(), Literal.of(7))
                .commit());
    assertThat(table.contents().rows()).containsExactly("id=1, odd=7");
    table.assertMirrors(
        held(DELTA, "COLUMN_DEFAULT").saying("odd"), held(HUDI, "COLUMN_DEFAULT").saying("odd"));
    table.followRemedy(DELTA, "COLUMN_DEFAULT").assertMirrors();
    assertThat(table.contents().rows()).containsExactly("id=1, odd=7");
  }

  @Sources(
      value = ICEBERG,
      each = {"orc", "avro"})
  void dataFilesOtherThanParquetHoldByName(SourceTable table, String fileFormat) {
    table.create("id INT").insert("(1)");
    table.sql("ALTER TABLE $t SET TBLPROPERTIES ('write.format.default' = '" + fileFormat + "')");
    table.insert("(2)").assertMirrors(held(DELTA, "NOT_PARQUET"), held(HUDI, "NOT_PARQUET"));
    table
        .followRemedy(held(DELTA, "NOT_PARQUET").saying(fileFormat.toUpperCase(Locale.ROOT)))
        .assertMirrors();
  }

  private static void insertAvro(SourceTable table, String schema, String records) {
    String path = table.path().toString();
    table.call(spark -> AvroRecords.insert(spark.sparkContext(), path, schema, records));
  }
}
