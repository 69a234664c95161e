package org.apache.xtable.it.exactness.columns;

import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.exactness.fixture.Expectation.limited;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.xtable.it.exactness.fixture.Expectation;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.SparkFailure;
import org.apache.xtable.it.judge.Read;

/** Variants between Delta and Iceberg: plain, shredded, nested and under column mapping. */
class ITVariants {
  private static final Expectation NO_HUDI = held(HUDI, "UNSUPPORTED_TYPE").saying("variant");

  private static final String FLAT = "id INT, v VARIANT, s STRUCT<n: INT, v: VARIANT>";
  private static final String NESTED = FLAT + ", a ARRAY<VARIANT>, m MAP<STRING, VARIANT>";

  /** Spark shreds a file only if its values are alike. */
  private static final String OBJECTS =
      """
      (1, parse_json('{"k":1,"t":"x","list":[1,null,3],"in":{"d":1.50,"b":true}}')),
      (2, parse_json('{"k":300,"t":"Zürich","list":[],"in":{"d":-2.25,"b":null},"more":1e3}')),
      (3, parse_json('{"k":"text","K":5,"list":null,"in":{}}')),
      (5, CAST(NULL AS VARIANT)),
      (7, parse_json('{"k":12345678901234567890123,"t":null}'))
      """;

  private static final String OTHER_VALUES =
      """
      (4, parse_json('null')), (6, parse_json('[1,"a",{"k":2}]'))
      """;

  /** The types that JSON lacks. */
  private static final String TYPED_VALUES =
      """
      (8, to_variant_object(named_struct('day', DATE'1500-01-01', 'bytes', X'00FF', 'f', 0.1F,
          'at', TIMESTAMP'2024-01-01 00:00:00.000500', 'local', TIMESTAMP_NTZ'1800-01-01 00:00:00',
          'small', 1Y, 'd', 0.1D)))
      """;

  private static final List<String> FILTERS =
      List.of(
          "v IS NULL",
          "v IS NOT NULL",
          "s.v IS NULL",
          "s.v IS NOT NULL",
          "try_variant_get(v, '$.k', 'int') = 300",
          "try_variant_get(v, '$.K', 'int') = 5",
          "try_variant_get(s.v, '$.in.d', 'decimal(9,2)') > 0");

  /** Maps are null or empty in some rows. In an Iceberg source, structs and arrays are too. */
  private static SourceTable write(SourceTable table, String columns) {
    boolean hasGaps = table.format() == ICEBERG;
    if (table.format() == ICEBERG) {
      // Iceberg's vectorized reader fails on its own files too, once they have a nested variant.
      table.property("format-version", "3").property("read.parquet.vectorization.enabled", "false");
    }
    table.create(columns);
    String struct = "IF(%s AND id = 2, NULL, struct(id, v))".formatted(hasGaps);
    String collections =
        """
        , IF(%s AND id < 3, IF(id = 1, NULL, array()), array(v, NULL, v)),
        CASE id WHEN 1 THEN map() WHEN 2 THEN NULL ELSE map('x', v, 'y', NULL) END"""
            .formatted(hasGaps);
    for (String rows : List.of(OBJECTS, OBJECTS + ", " + OTHER_VALUES, TYPED_VALUES)) {
      table.sql(
          "INSERT INTO $t SELECT /*+ COALESCE(1) */ id, v, %s%s FROM VALUES %s AS given(id, v)"
              .formatted(struct, columns.equals(NESTED) ? collections : "", rows));
    }
    return table;
  }

  /** Judges the variants too, which a limit for another reader makes the fixture leave out. */
  private static void assertReadsVariants(SourceTable table, Format target) {
    table.judge().assertMirrored(table.read(table.format()), target);
    for (String filter : FILTERS) {
      assertThat(idsWhere(table, target, filter))
          .as(filter)
          .isNotEmpty()
          .isEqualTo(idsWhere(table, table.format(), filter));
    }
  }

  private static List<String> idsWhere(SourceTable table, Format reader, String filter) {
    // Spark casts a shredded part only in generated code, which the harness turns off.
    Read read = table.read(reader).setting("spark.sql.codegen.factoryMode", "FALLBACK");
    return table
        .spark()
        .call(
            sessions ->
                read.load(sessions).where(filter).select("id").collectAsList().stream()
                    .map(Row::mkString)
                    .sorted()
                    .toList());
  }

  private static Expectation limitedInDelta(String... columns) {
    return limited(DELTA, "DELTA_ANNOTATED_VARIANT", columns)
        .andLimited("DELTA_VARIANT_ORDER", columns);
  }

  @Sources(value = DELTA, since = "4.0")
  void deltaVariantsAtAnyDepth(SourceTable table) {
    write(table, NESTED).assertMirrors(limited(ICEBERG, "ICEBERG_VARIANT_IN_MAP", "m"), NO_HUDI);
    assertReadsVariants(table, ICEBERG);

    table.sql("INSERT INTO $t (id, s, a) SELECT 9, s, array() FROM $t WHERE id = 1");
    table.assertMirrors(held(ICEBERG, "NESTED_VARIANT").saying("a.element"), NO_HUDI);
  }

  @Sources(value = DELTA, since = "4.0")
  void deltaVariantsUnderColumnMapping(SourceTable table) {
    write(table.property("delta.columnMapping.mode", "name"), FLAT);
    table.sql("ALTER TABLE $t RENAME COLUMN v TO old", "ALTER TABLE $t ADD COLUMN v VARIANT");
    table.sql("INSERT INTO $t SELECT 9, NULL, struct(9, NULL), parse_json('{\"k\":300,\"K\":5}')");
    table.assertMirrors(NO_HUDI);
    assertReadsVariants(table, ICEBERG);

    table.sql("INSERT INTO $t (id) VALUES (10)");
    table.assertMirrors(held(ICEBERG, "NESTED_VARIANT").saying("s.v"), NO_HUDI);
  }

  /** Delta gives no field id to an array's element or a map's value. */
  @Sources(value = DELTA, since = "4.0")
  void collectionsOfVariantsUnderColumnMapping(SourceTable table) {
    table.property("delta.columnMapping.mode", "name");
    table.create("id INT, a ARRAY<VARIANT>, boxes ARRAY<STRUCT<v: VARIANT>>");
    table.sql(
        "INSERT INTO $t SELECT /*+ COALESCE(1) */ id, array(v, NULL), array(struct(v), struct(v)) FROM VALUES "
            + OBJECTS
            + " AS given(id, v)");
    table.assertMirrors(limited(ICEBERG, "ICEBERG_PARTIAL_FIELD_IDS", "a"), NO_HUDI);
    assertThatThrownBy(() -> table.judge().contents(table.read(ICEBERG).without(List.of("boxes"))))
        .isInstanceOf(SparkFailure.class);

    table.sql(
        "ALTER TABLE $t ADD COLUMN m MAP<STRING, VARIANT>",
        "INSERT INTO $t SELECT *, map('x', a[0]) FROM (SELECT id, a, boxes FROM $t)");
    table.assertMirrors(held(ICEBERG, "ICEBERG_VARIANT_WITHOUT_ID").saying("m.value"), NO_HUDI);
  }

  /** On Spark 4.0, Delta itself fails on this table. */
  @Sources(value = DELTA, since = "4.1")
  void aMirrorWithPositionDeletesGainsAVariant(SourceTable table) {
    table.mergeOnRead().create("id INT").insert("(1), (2), (3)").insert("(4), (5)");
    table.sql("DELETE FROM $t WHERE id IN (1, 4)").mirrors().sync();
    table.sql(
        "ALTER TABLE $t ADD COLUMN v VARIANT",
        "INSERT INTO $t SELECT 6, parse_json('[6]')",
        "DELETE FROM $t WHERE id = 2");
    table.assertMirrors(NO_HUDI);
  }

  @Sources(value = DELTA, since = "4.1")
  void deltaShredsVariants(SourceTable table) {
    write(table.property("delta.enableVariantShredding", "true"), NESTED);
    table.assertMirrors(
        limited(ICEBERG, "ICEBERG_SHREDDED_VARIANT", "v", "s")
            .andLimited("ICEBERG_VARIANT_IN_MAP", "m"));
    assertReadsVariants(table, ICEBERG);
  }

  @Sources(value = DELTA, since = "4.1")
  void deltaShredsVariantsUnderColumnMapping(SourceTable table) {
    table.property("delta.columnMapping.mode", "id");
    write(table.property("delta.enableVariantShredding", "true"), FLAT);
    table.sql(
        "INSERT INTO $t SELECT /*+ COALESCE(1) */ id + 10, v, IF(id = 2, NULL, s) FROM $t WHERE id < 4");
    table.assertMirrors(limited(ICEBERG, "ICEBERG_SHREDDED_VARIANT", "v", "s"));
    assertReadsVariants(table, ICEBERG);
  }

  @Sources(
      value = ICEBERG,
      since = "4.1",
      each = {"false", "true"})
  void icebergVariantsAtAnyDepth(SourceTable table, String shredded) {
    write(table.mergeOnRead().property("write.parquet.shred-variants", shredded), NESTED);
    table.assertMirrors(limitedInDelta("v", "s", "a", "m"));
    assertReadsVariants(table, DELTA);

    // A rename takes mapping by id.
    table.sql("ALTER TABLE $t RENAME COLUMN a TO b", "DELETE FROM $t WHERE id = 6");
    table.assertMirrors(limitedInDelta("v", "s", "b", "m"));
    assertReadsVariants(table, DELTA);
  }

  /** Spark 4.1 has no Hudi, so this runs on 4.0 alone. */
  @Sources(value = ICEBERG, since = "4.0", needs = HUDI)
  void sparkFourZeroFailsOnIcebergsFiles(SourceTable table) {
    write(table, FLAT);
    assertThat(table.mirrors().sync().get(DELTA)).matches(limitedInDelta("v", "s")::allows);
    assertThatThrownBy(() -> table.judge().contents(table.read(DELTA)))
        .isInstanceOf(SparkFailure.class)
        .hasMessageContaining("FAILED_READ_FILE");

    table.sql("ALTER TABLE $t DROP COLUMNS v, s");
    assertThat(table.mirrors().sync().get(DELTA))
        .matches(limited(DELTA, "DELTA_ANNOTATED_VARIANT", "id")::allows);
    table.compact().assertMirrors();
  }
}
