package org.apache.xtable.it.exactness.columns;

import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.exactness.fixture.Expectation.limited;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.Versions;
import org.apache.xtable.it.exactness.fixture.Expectation;
import org.apache.xtable.it.exactness.fixture.ListShapes;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.SparkFailure;
import org.apache.xtable.it.judge.Read;

/** Lists that Iceberg's Spark reader cannot read. {@code ITTrino} shows that Trino can. */
class ITLists {
  private static final String TWO_LEVEL_LIST = "ICEBERG_TWO_LEVEL_LIST";

  @Sources(DELTA)
  void sparkFailsOnTwoLevelListsOfPrimitivesUntilTheyAreRewritten(SourceTable table) {
    ListShapes.withTwoLevels(table);
    Expectation limit =
        limited(ICEBERG, TWO_LEVEL_LIST, ListShapes.TWO_LEVELS.toArray(String[]::new));
    table.assertMirrors(limit);
    table.syncedByANewDriver().sql("INSERT INTO $t SELECT * FROM $t WHERE id = 1").sync();
    assertThat(snapshots(table)).isEqualTo(2);
    assertSparkFailsOn(table, ListShapes.TWO_LEVELS);
    assertFails(table, "SELECT box.list FROM t LIMIT 1");
    assertExact(table, "SELECT id, box.n, sound FROM t");

    table.sql("INSERT OVERWRITE $t SELECT * FROM $t").assertMirrors();
    assertThat(snapshots(table)).as("snapshots, since earlier ones would be misread").isEqualTo(1);
  }

  @Sources(value = HUDI, since = "3.5")
  void hudisDefaultListsHaveALimit(SourceTable table) {
    ListShapes.asHudiWritesThem(table)
        .assertMirrors(limited(ICEBERG, TWO_LEVEL_LIST, "scores", "words"));

    assertFails(table, "SELECT scores FROM t LIMIT 1");
  }

  @Sources(DELTA)
  void aTwoLevelListThatSomeReaderWouldMisreadHolds(SourceTable table) {
    List<List<String>> shapes =
        List.of(
            List.of(
                "ARRAY<STRUCT<n: INT>>", "(LIST) { repeated group array { optional int32 n; } }"),
            List.of(
                "ARRAY<MAP<INT, INT>>",
                "(LIST) { repeated group array (MAP) { repeated group key_value {"
                    + " required int32 key; optional int32 value; } } }"),
            List.of(
                "STRUCT<y: STRUCT<z: ARRAY<INT>>>",
                "{ optional group y { optional group z (LIST) { repeated int32 array; } } }"));
    for (List<String> shape : shapes) {
      SourceTable source = table.another(DELTA).create("x " + shape.get(0));
      ListShapes.importFile(source, "optional group x " + shape.get(1), 1);

      assertThat(source.mirrors().sync().get(ICEBERG))
          .as(shape.get(0))
          .matches(held(ICEBERG, TWO_LEVEL_LIST)::allows);
    }
  }

  @Sources(DELTA)
  void sparkFailsOnPrimitiveElementsWithoutIds(SourceTable table) {
    String[] columns = ListShapes.WITHOUT_IDS.toArray(String[]::new);
    ListShapes.withoutElementIds(table)
        .assertMirrors(
            limited(ICEBERG, "ICEBERG_PARTIAL_FIELD_IDS", columns),
            held(HUDI, "HUDI_COLUMN_RENAMED"));

    assertSparkFailsOn(table, ListShapes.WITHOUT_IDS);
    assertFails(table, "SELECT mixed.list FROM t");

    assertThat(rows(table, table.read(ICEBERG), "SELECT to_json(singles) FROM t WHERE id = 1"))
        .as("a null element, which is no struct of nulls")
        .containsExactly("[[{\"n\":9},null,{}]]");
    assertExact(table, "SELECT id, box.n, mixed.n, items.s, singles.n, named.k.s FROM t");
    assertExact(
        table, "SELECT id, map_keys(named), size(items), exists(items, x -> x IS NULL) FROM t");
  }

  private static void assertSparkFailsOn(SourceTable table, List<String> columns) {
    List<String> queries =
        List.of(
            "SELECT $c FROM t LIMIT 1",
            "SELECT $c FROM t",
            "SELECT id, $c FROM t WHERE $c IS NULL",
            "SELECT $c FROM t WHERE $c IS NOT NULL");
    for (String column : columns) {
      for (String query : Build.exhaustive() ? queries : queries.subList(0, 1)) {
        assertFails(table, query.replace("$c", column));
      }
    }
    assertFails(table, "SELECT count(numbers) FROM t");
    assertFails(table, "SELECT id FROM t WHERE numbers IS NULL");
  }

  /** This error comes before a file's first row, so it does not depend on the rows. */
  private static void assertFails(SourceTable table, String query) {
    assertThatThrownBy(() -> rows(table, table.read(ICEBERG), query), query)
        .isInstanceOf(SparkFailure.class)
        .hasMessageContaining("is not in the store");
  }

  private static void assertExact(SourceTable table, String query) {
    assertThat(rows(table, table.read(ICEBERG), query))
        .as(query)
        .containsExactlyInAnyOrderElementsOf(rows(table, table.read(table.format()), query));
  }

  private static List<String> rows(SourceTable table, Read read, String query) {
    return table
        .spark()
        .call(
            sessions -> {
              Dataset<Row> all = read.load(sessions);
              all.createOrReplaceTempView("t");
              return all.sparkSession().sql(query).collectAsList().stream()
                  .map(Row::toString)
                  .toList();
            });
  }

  private static int snapshots(SourceTable table) {
    String metadata = TableFiles.text(Versions.newestCommit(ICEBERG, table.path()));
    return TableFiles.json(metadata).get("snapshots").size();
  }
}
