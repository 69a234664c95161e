package org.apache.xtable.it.exactness.side;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.xtable.it.exactness.fixture.IcebergEdits;
import org.apache.xtable.it.exactness.fixture.ListShapes;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Side files that keep a Parquet file's pages, and those that stand for ORC and Avro files. */
class ITCopiedFiles {
  private static final String EXHAUSTIVE = "xtable.exhaustive";

  private static SourceTable withSideFiles(SourceTable table) {
    return table.syncedWith(spec -> spec.sideFiles(true));
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(value = DELTA, needs = ICEBERG)
  void listsInTwoLevels(SourceTable table) {
    ListShapes.withTwoLevels(withSideFiles(table)).assertMirrors();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(value = DELTA, needs = ICEBERG)
  void elementsWithoutIds(SourceTable table) {
    ListShapes.withoutElementIds(withSideFiles(table)).assertMirrors();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(value = HUDI, needs = ICEBERG)
  void listsAsHudiWritesThem(SourceTable table) {
    ListShapes.asHudiWritesThem(withSideFiles(table)).assertMirrors();
  }

  /** Small pages and row groups, so that the judge's filters go by the indexes. */
  @Sources(value = DELTA, needs = ICEBERG)
  void partitionsAndADroppedColumnInManyPages(SourceTable table) {
    withSideFiles(table)
        .property("delta.columnMapping.mode", "name")
        .partitionedBy("p, flag, day")
        .setting("parquet.page.row.count.limit", "100")
        .setting("parquet.block.size", "8192")
        .setting("parquet.bloom.filter.enabled", "true")
        .setting("parquet.bloom.filter.max.bytes", "4096")
        .createAs(
            """
            SELECT id, 'x' AS gone, concat('v', id) AS v, array(id, NULL) AS list, timestamp_seconds(id) AS at,
              CAST(id AS DECIMAL(20, 2)) AS price, if(id < 900, 'a', NULL) AS p, id < 900 AS flag, DATE'2024-05-06' AS day
            FROM range(0, 1000, 1, 1)
            """)
        .sql("ALTER TABLE $t DROP COLUMN gone")
        .assertMirrors();
  }

  @Sources(value = ICEBERG, needs = DELTA)
  void oneOrcFile(SourceTable table) {
    withSideFiles(table).property("write.format.default", "orc").create("id INT, v STRING");
    table.insert("(1, 'a')").assertMirrors();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(
      value = ICEBERG,
      since = "3.4",
      needs = DELTA,
      each = {"orc", "avro"})
  void everyTypeWithRenamesAndDeletes(SourceTable table, String fileFormat) {
    withSideFiles(table)
        .mergeOnRead()
        .property("write.format.default", fileFormat)
        .partitionedBy("p")
        .create(
            """
            id INT, flag BOOLEAN, big BIGINT, f FLOAT, d DOUBLE, small DECIMAL(5, 2), large DECIMAL(38, 10),
            v STRING, bytes BINARY, day DATE, at TIMESTAMP, local TIMESTAMP_NTZ,
            s STRUCT<n: INT, gone: INT, list: ARRAY<STRING>>, items ARRAY<STRUCT<n: INT, t: STRING>>,
            m MAP<STRING, ARRAY<INT>>, p STRING
            """)
        .insert(
            """
            (1, true, -9223372036854775808L, 0.1F, double('NaN'), -999.99, 1234567890123456789012345678.0123456789, 'é',
             X'00FF', DATE'0001-01-01', TIMESTAMP'1969-12-31 23:59:58.000001', TIMESTAMP_NTZ'1500-03-01 01:02:03.456789',
             (1, 2, array('a', NULL)), array((1, 'x'), NULL), map('z', array(1), 'a', NULL, 'm', array()), 'a'),
            (2, false, 1L, -0.0F, 1.5D, 0, 0, '', X'', DATE'1582-10-04', TIMESTAMP'9999-12-31 00:00:00',
             TIMESTAMP_NTZ'2024-03-10 02:30:00', (NULL, NULL, NULL), array(), map(), 'a'),
            (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'a'),
            (4, true, 4L, 4F, 4D, 4, 4, 'deleted', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'a'),
            (5, true, 5L, 5F, 5D, 5, 5, 'e', NULL, NULL, NULL, NULL, NULL, array((5, CAST(X'41FF' AS STRING))), NULL, 'b')
            """)
        .sync()
        .sql(
            "DELETE FROM $t WHERE id = 4",
            "ALTER TABLE $t RENAME COLUMN v TO w",
            "ALTER TABLE $t RENAME COLUMN s.n TO k",
            "ALTER TABLE $t DROP COLUMN s.gone",
            "ALTER TABLE $t ADD COLUMN v STRING",
            "ALTER TABLE $t ALTER COLUMN id TYPE BIGINT",
            "ALTER TABLE $t ALTER COLUMN f TYPE DOUBLE",
            "ALTER TABLE $t ALTER COLUMN small TYPE DECIMAL(12, 2)",
            "UPDATE $t SET v = 'new' WHERE id = 2")
        .assertMirrors();
    String notUtf8 = "SELECT hex(items[0].t) FROM delta.`" + table.path() + "` WHERE id = 5";
    String hex =
        table.spark().session(DELTA).call(spark -> spark.sql(notUtf8).first().getString(0));
    assertThat(hex).isEqualTo("41FF");
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(value = ICEBERG, since = "3.4")
  void aFileThatIsListedTwiceWithOtherDeletesInEachEntry(SourceTable table) {
    withSideFiles(table)
        .mergeOnRead()
        .partitionedBy("part")
        .create("id INT, part STRING")
        .insert("(1, 'a'), (2, 'a'), (3, 'a')")
        .sql("DELETE FROM $t WHERE id = 1")
        .sync();
    IcebergEdits.listAFileAgain(table);
    assertThat(table.query("SELECT id FROM $t")).containsExactlyInAnyOrder("1", "2", "2", "3", "3");
    table.sync().sql("DELETE FROM $t WHERE id = 2").insert("(4, 'b')").assertMirrors();
    table.sql("DELETE FROM $t WHERE part = 'a'").assertMirrors();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(value = DELTA, since = "3.5", needs = ICEBERG)
  void aStoredNameWithADotBesideAStructsField(SourceTable table) {
    table
        .create("id INT, `a.b` INT, a STRUCT<b: INT>")
        .insert("(1, 10, named_struct('b', 100))")
        .sql(
            "ALTER TABLE $t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
            "ALTER TABLE $t RENAME COLUMN `a.b` TO c")
        .insert("(2, 20, named_struct('b', 200))");
    assertThat(table.mirrors().sync().get(ICEBERG).code()).isEqualTo("ICEBERG_NAME_REUSED");
    withSideFiles(table).sync().insert("(3, 30, NULL)").assertMirrors();
  }
}
