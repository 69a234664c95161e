package org.apache.xtable.it.exactness.columns;

import static org.apache.xtable.it.exactness.fixture.Expectation.exact;
import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.exactness.fixture.Expectation.limited;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.EnumMap;
import java.util.Map;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.Versions;
import org.apache.xtable.it.exactness.fixture.Expectation;
import org.apache.xtable.it.exactness.fixture.ListShapes;
import org.apache.xtable.it.exactness.fixture.Mirrors;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;

/** Columns that change while files keep the shape that they were written in. */
class ITSchemaEvolution {
  private static final String MAPPING = "delta.columnMapping.mode";
  private static final Expectation HUDI_IS_HELD_BY_NAMES = held(HUDI, "HUDI_COLUMN_RENAMED");

  @Sources
  void addedColumnsReadNullInOldFiles(SourceTable table) {
    table.partitionedBy("part").create("id INT, info STRUCT<a: INT>, part STRING");
    table.insert("(1, named_struct('a', 10), 'x')").sync();
    table.sql("ALTER TABLE $t ADD COLUMNS (name STRING)").assertMirrors();

    if (table.format() == HUDI) {
      table.save(
          "SELECT 2 AS id, named_struct('a', 20, 'b', nullif('n', '')) AS info, 'y' AS part, 'two' AS name",
          "append",
          Map.of());
    } else {
      table.sql("ALTER TABLE $t ADD COLUMNS (info.b STRING)");
      table.insert("(2, named_struct('a', 20, 'b', 'n'), 'y', 'two')");
    }
    table.assertMirrors();
  }

  @Sources(
      value = {DELTA, ICEBERG},
      since = "3.5")
  void reorderedColumnsAndCommentsFollow(SourceTable table) {
    table.create("id INT, a STRING COMMENT 'old', b STRING").insert("(1, 'a1', 'b1')").sync();
    table.sql("ALTER TABLE $t ALTER COLUMN b FIRST", "ALTER TABLE $t ALTER COLUMN a COMMENT 'new'");
    table.insert("('b2', 2, 'a2')").assertMirrors();

    for (Format target : table.targets()) {
      Read mirror = table.read(target);
      String comment =
          table.spark().call(s -> mirror.load(s).schema().apply("a").getComment().toString());
      assertThat(comment).as("the comment in %s", target).isEqualTo("Some(new)");
    }
  }

  @Sources({DELTA, ICEBERG})
  void droppedLastColumnGoes(SourceTable table) {
    table.create("id INT, name STRING").insert("(1, 'a')").sync();
    allowRenames(table).sql("ALTER TABLE $t DROP COLUMN name").insert("(2)");
    table.assertMirrors();
  }

  @Sources(since = "4.0")
  void integersWidenedToLongReadOldFiles(SourceTable table) {
    widen(table, "INT", "-7", "BIGINT", "5000000000").assertMirrors();
  }

  @Sources(ICEBERG)
  void aNarrowFileWithNoLiveRowsShutsNoDeltaReaderOut(SourceTable table) {
    table.mergeOnRead().createAs("SELECT /*+ COALESCE(1) */ * FROM VALUES (1), (3) AS rows(n)");
    table.sql("ALTER TABLE $t ALTER COLUMN n TYPE BIGINT", "DELETE FROM $t WHERE n % 2 = 1");
    table.insert("(5000000000)").assertMirrors();

    assertThat(table.query("SELECT count(*) FROM $t.data_files")).containsExactly("2");
    assertThat(table.path().resolve("_delta_log/%020d.json".formatted(0)))
        .content()
        .doesNotContain("typeWidening");
  }

  @Sources(since = "4.0")
  void floatsWidenedToDoubleReadOldFiles(SourceTable table) {
    widen(table, "FLOAT", "0.1", "DOUBLE", "0.1");
    if (table.format() == HUDI) {
      // Hudi converts by way of the number's text, so it reads other values than the mirrors would.
      table.assertMirrors(held(DELTA, "FLOAT_WIDENED"), held(ICEBERG, "FLOAT_WIDENED"));
    } else {
      table.assertMirrors(held(HUDI, "STORED_TYPE").saying("float"));
    }
  }

  @Sources(value = HUDI, since = "4.0")
  void floatsThatHudiWidensExactlyCarryOver(SourceTable table) {
    widen(table, "FLOAT", "-1.25", "DOUBLE", "0.1");
    table.assertMirrors();
  }

  @Sources(
      value = {DELTA, ICEBERG},
      since = "4.0")
  void widenedDecimalsReadOldFiles(SourceTable table) {
    widen(table, "DECIMAL(5, 2)", "-1.25", "DECIMAL(25, 2)", "12345678901234567890.5");
    table.assertMirrors(held(HUDI, "STORED_TYPE").saying("decimal(5,2)"));
  }

  @Sources({DELTA, ICEBERG})
  void renamedColumnsKeepTheirRows(SourceTable table) {
    table.partitionedBy("part").create("id INT, a STRING, info STRUCT<x: INT>, part STRING");
    table.insert("(1, 'before', named_struct('x', 1), 'p')").sync();
    allowRenames(table)
        .sql(
            "ALTER TABLE $t RENAME COLUMN a TO b",
            "ALTER TABLE $t RENAME COLUMN info.x TO y",
            "ALTER TABLE $t RENAME COLUMN part TO region");
    table.insert("(2, 'after', named_struct('y', 2), 'q')");
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors(HUDI_IS_HELD_BY_NAMES);
  }

  /** Delta before 3.2 refuses this mirror, as {@code ITOlderReaders} shows. */
  @Sources(
      value = {DELTA, ICEBERG},
      since = "3.5")
  void swappedNamesAreToldApartOnAFirstSync(SourceTable table) {
    table.create("id INT, a STRING, b STRING").insert("(1, 'was a', 'was b')");
    allowRenames(table)
        .sql(
            "ALTER TABLE $t RENAME COLUMN a TO swap",
            "ALTER TABLE $t RENAME COLUMN b TO a",
            "ALTER TABLE $t RENAME COLUMN swap TO b");
    table.insert("(2, 'is b', 'is a')");
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors(HUDI_IS_HELD_BY_NAMES);
  }

  /** Delta before 3.2 refuses this mirror, as {@code ITOlderReaders} shows. */
  @Sources(
      value = {DELTA, ICEBERG},
      since = "3.5")
  void readdedColumnReadsNullInOldFiles(SourceTable table) {
    table.create("id INT, name STRING").insert("(1, 'old')").sync();
    allowRenames(table)
        .sql("ALTER TABLE $t DROP COLUMN name", "ALTER TABLE $t ADD COLUMN name STRING");
    table.insert("(2, 'new')");
    assertThat(table.contents().rows()).contains("id=1, name=null");
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    table.assertMirrors(HUDI_IS_HELD_BY_NAMES);
  }

  @Sources(
      value = HUDI,
      each = {"RENAME COLUMN name TO label", "DROP COLUMN name"})
  void aNameThatHudiUsesAgainHolds(SourceTable table, String change) {
    table
        .setting("hoodie.schema.on.read.enable", "true")
        .setting("hoodie.datasource.write.schema.allow.auto.evolution.column.drop", "true");
    table.create("id INT, name STRING").insert("(1, 'old')").sync();
    table.sql("ALTER TABLE $t " + change, "ALTER TABLE $t ADD COLUMNS (name STRING)");

    Read evolved = table.read(HUDI).option("hoodie.schema.on.read.enable", "true");
    assertThat(table.judge().contents(evolved).rows().get(0)).contains(" name=null");
    new Mirrors(table.spark(), evolved, spec -> spec)
        .assertSynced(held(DELTA, "HUDI_NAME_REUSED"), held(ICEBERG, "HUDI_NAME_REUSED"));
  }

  @Sources(
      value = DELTA,
      each = {"name", "id"})
  void columnMappedPartitionedTable(SourceTable table, String mode) {
    table.property(MAPPING, mode).partitionedBy("`the part`");
    table.create("info STRUCT<a: INT, b: STRING>, `plain, odd` INT, `the part` STRING");
    table.insert("(named_struct('a', 1, 'b', 'x'), 10, 'p'), (NULL, 20, NULL)");
    table.assertMirrors(held(HUDI, "HUDI_INVALID_NAME"));
  }

  @Sources(
      value = DELTA,
      each = {"true", "false"},
      since = "3.5")
  void columnMappedCollectionsNeedIdsOnAllOrNothing(SourceTable table, String writesFieldIds) {
    table
        .property(MAPPING, "name")
        .setting("spark.sql.parquet.fieldId.write.enabled", writesFieldIds);
    writeCollections(table);
    table.assertMirrors(
        Boolean.parseBoolean(writesFieldIds)
            ? limited(ICEBERG, "ICEBERG_PARTIAL_FIELD_IDS", "numbers", "tags")
            : exact(ICEBERG),
        HUDI_IS_HELD_BY_NAMES);
  }

  @Sources(
      value = DELTA,
      since = "3.5",
      each = {"name", "id"})
  void elementsWithForeignIdsReachIcebergOnceRewritten(SourceTable table, String mode) {
    if (mode.equals("id")) {
      table.property(MAPPING, mode).create("id INT, numbers ARRAY<INT>");
    } else {
      allowRenames(table.create("id INT, numbers ARRAY<INT>"));
    }
    ListShapes.importFile(
        table,
        "optional int32 id = 1; optional group numbers (LIST) = 2 { repeated group list { optional int32 element = 3; } }",
        1);
    table.followRemedy(ICEBERG, "ICEBERG_PARTIAL_FIELD_IDS");
    assertThat(table.mirrors().sync().get(ICEBERG)).matches(exact(ICEBERG)::allows);
    table.judge().assertExact(table.contents(), table.read(ICEBERG));
  }

  @Sources(value = DELTA, since = "3.5")
  void icebergCompatibleCollectionsCarryOver(SourceTable table) {
    table.property(MAPPING, "name").property("delta.enableIcebergCompatV2", "true");
    writeCollections(table).assertMirrors(HUDI_IS_HELD_BY_NAMES);
  }

  @Sources(ICEBERG)
  void fieldsRenamedInsideCollectionsKeepTheirValues(SourceTable table) {
    table.create("id INT, items ARRAY<STRUCT<a: INT>>, tags MAP<STRING, STRUCT<b: INT>>");
    table.insert("(1, array(named_struct('a', 1)), map('k', named_struct('b', 2)))").sync();
    table.sql(
        "ALTER TABLE $t RENAME COLUMN items.element.a TO x",
        "ALTER TABLE $t RENAME COLUMN tags.value.b TO y",
        "ALTER TABLE $t ADD COLUMN items.element.a STRING");
    table.insert("(2, array(named_struct('x', 3, 'a', 's')), map('k', named_struct('y', 4)))");
    table.assertMirrors(HUDI_IS_HELD_BY_NAMES);
  }

  @Sources(DELTA)
  void newColumnArrivesWithItsFirstFile(SourceTable table) {
    table.create("id INT").insert("(1)").sync();
    Map<Format, String> before = new EnumMap<>(Format.class);
    table.targets().forEach(target -> before.put(target, Versions.newest(target, table.path())));
    Contents old = table.contents();

    table.save("SELECT 2 AS id, 'b' AS name", "append", Map.of("mergeSchema", "true"));
    table.assertMirrors();
    if (before.containsKey(ICEBERG)) {
      JsonNode snapshots =
          TableFiles.json(TableFiles.text(Versions.newestCommit(ICEBERG, table.path())))
              .get("snapshots");
      assertThat(snapshots.get(snapshots.size() - 1).get("parent-snapshot-id").asText())
          .isEqualTo(before.get(ICEBERG));
      table.judge().assertExact(old, Versions.at(table.read(ICEBERG), before.get(ICEBERG)));
    }
  }

  /** Leaves one file of the narrow type, which the mirrors have seen, and one of the wide type. */
  private static SourceTable widen(
      SourceTable table, String narrowType, String narrow, String type, String wide) {
    if (table.format() == DELTA) {
      table.property("delta.enableTypeWidening", "true");
    }
    table.partitionedBy("id").create("n " + narrowType + ", id INT");
    table.insert("(" + narrow + ", 1)").sync();
    if (table.format() != HUDI) {
      table.sql("ALTER TABLE $t ALTER COLUMN n TYPE " + type);
    }
    String row = "SELECT CAST(" + wide + " AS " + type + ") AS n, 2 AS id";
    table.mirrors().judgeAt(Judge.Depth.EDGES);
    return table.format() == HUDI
        ? table.save(row, "append", Map.of())
        : table.sql("INSERT INTO $t " + row);
  }

  private static SourceTable writeCollections(SourceTable table) {
    table.create("id INT, numbers ARRAY<INT>, tags MAP<STRING, INT>");
    return table.insert("(1, array(1, NULL), map('k', 1)), (2, NULL, NULL)");
  }

  private static SourceTable allowRenames(SourceTable table) {
    return table.format() == ICEBERG
        ? table
        : table.sql(
            "ALTER TABLE $t SET TBLPROPERTIES ('%s' = 'name', 'delta.minReaderVersion' = '2', 'delta.minWriterVersion' = '5')"
                .formatted(MAPPING));
  }

  /** Iceberg's files hold these under other names. */
  @Sources(ICEBERG)
  void namesThatAvroForbidsKeepTheirValues(SourceTable table) {
    table.create("id INT").insert("(0)").sync();
    table.sql("ALTER TABLE $t ADD COLUMNS (`order id` INT, `1st` STRING, info STRUCT<`a-b`: INT>)");
    table
        .insert("(1, 7, 'x', named_struct('a-b', 2))")
        .assertMirrors(held(HUDI, "HUDI_INVALID_NAME").saying("order id"));
  }

  @Sources(DELTA)
  void aFieldIdMayComeToMeanAnotherColumn(SourceTable table) {
    table.create("id INT, tags ARRAY<STRING>, x INT").insert("(1, array('a'), 2)").sync();
    // Delta does not number the element, so x takes the id that the mirror gave to that.
    allowRenames(table).mirrors().sync();
    String before = table.version();
    table.sql("ALTER TABLE $t ADD COLUMN y INT").mirrors().sync();
    table.sql("RESTORE TABLE $t TO VERSION AS OF " + before, "ALTER TABLE $t ADD COLUMN z INT");
    table.assertMirrors();
  }
}
