package org.apache.xtable.it.exactness.columns;

import static org.apache.xtable.it.exactness.fixture.Expectation.exact;
import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.exactness.fixture.Expectation.limited;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.Versions;
import org.apache.xtable.it.exactness.fixture.DeltaEdits;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.exactness.fixture.TextMarks;
import org.apache.xtable.it.exactness.random.RandomRows;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.SparkFailure;
import org.apache.xtable.it.judge.Read;

/** Files and names that two readers would take differently, and the remedy for each. */
class ITColumnBinding {
  private static final String EXPIRE =
      "CALL ice.system.expire_snapshots(table => '$t', older_than => TIMESTAMP'2100-01-01', retain_last => 1, clean_expired_metadata => true)";

  @Sources(value = ICEBERG, since = "3.5")
  void aSchemaNumberThatIsUsedAgainIsANewSchema(SourceTable table) {
    table.create("id INT").insert("(1)").sql("ALTER TABLE $t ADD COLUMN c STRING").sync();
    table.sql("ALTER TABLE $t DROP COLUMN c", EXPIRE, "ALTER TABLE $t ADD COLUMN d INT");

    table.assertMirrors();
    assertThat(Versions.newestCommit(DELTA, table.path()))
        .content()
        .doesNotContain("columnMapping");
  }

  @Sources(value = ICEBERG, since = "3.5", needs = HUDI)
  void droppedValuesStayGoneOnceTheirSchemaHasExpired(SourceTable table) {
    table.create("id INT").sql("ALTER TABLE $t ADD COLUMN c STRING").insert("(1, 'erased')");
    table.sql("ALTER TABLE $t DROP COLUMN c").insert("(2)").sql(EXPIRE).sync();
    table.sql("ALTER TABLE $t ADD COLUMN c STRING").insert("(3, 'new')");

    table.assertMirrors(held(HUDI, "HUDI_COLUMN_RENAMED"));
    table.followRemedy(HUDI, "HUDI_COLUMN_RENAMED").assertMirrors();
  }

  @Sources(value = ICEBERG, since = "3.5")
  void aColumnRenamedAndBackIsFoundOnceItsSchemasHaveExpired(SourceTable table) {
    table.create("id INT, a STRING").sql("ALTER TABLE $t RENAME COLUMN a TO b").insert("(1, 'x')");
    table.sql("ALTER TABLE $t RENAME COLUMN b TO a").insert("(2, 'y')").sql(EXPIRE);

    table.assertMirrors(held(HUDI, "HUDI_COLUMN_RENAMED"));
  }

  @Sources(value = DELTA, since = "4.0")
  void aDefaultHoldsWhileAFileLacksItsColumn(SourceTable table) {
    String name = table.path().getFileName().toString();
    table.sql(
        "CREATE TABLE " + name + " (id INT) USING parquet LOCATION '$path'",
        "INSERT INTO " + name + " VALUES (1)",
        "ALTER TABLE " + name + " ADD COLUMN n INT DEFAULT 42",
        "INSERT INTO " + name + " VALUES (2, 7)",
        "CONVERT TO DELTA " + name);

    table.assertMirrors(held(ICEBERG, "COLUMN_DEFAULT"), held(HUDI, "COLUMN_DEFAULT"));
    table.followRemedy(ICEBERG, "COLUMN_DEFAULT").assertMirrors();
    assertThat(table.contents().rows()).containsExactly("id=1, n=42", "id=2, n=7");
  }

  @Sources(value = DELTA, since = "3.5")
  void aDefaultThatOnlyWritersUseHoldsNothing(SourceTable table) {
    table.property("delta.feature.allowColumnDefaults", "supported");
    table.create("id INT, n INT DEFAULT 42").sql("INSERT INTO $t (id) VALUES (1)");
    table.sql(
        "ALTER TABLE $t ADD COLUMN later INT",
        "ALTER TABLE $t ALTER COLUMN later SET DEFAULT 7",
        "INSERT INTO $t (id) VALUES (2)");

    table.assertMirrors();
    assertThat(table.contents().rows())
        .containsExactly("id=1, later=null, n=42", "id=2, later=7, n=42");
    assertThat(
            TableFiles.json(TableFiles.text(Versions.newestCommit(ICEBERG, table.path())))
                .get("format-version")
                .asInt())
        .isEqualTo(2);
  }

  @Sources(ICEBERG)
  void anImportedNameInOtherCaseHolds(SourceTable table) {
    table.create("id INT, username STRING");
    importFile(table, "optional int32 id; optional binary userName (STRING);", Map.of());

    table.assertMirrors(
        held(DELTA, "DELTA_NO_MAPPING_FITS").saying("username"),
        held(HUDI, "HUDI_COLUMN_RENAMED").saying("username"));
    table.followRemedy(held(DELTA, "DELTA_NO_MAPPING_FITS").saying("name mapping")).assertMirrors();
    assertThat(table.query("SELECT count(username) > 0 FROM $t")).containsExactly("true");
  }

  @Sources(
      value = {ICEBERG, DELTA},
      since = "3.4")
  void aStructThatIsAlwaysNullMayLoseItsStoredFields(SourceTable table) {
    if (table.format() == DELTA) {
      table.property("delta.columnMapping.mode", "name");
    }
    table.create("id INT, s STRUCT<a: INT>").insert("(1, NULL)");
    table.sql("ALTER TABLE $t ADD COLUMN s.b STRING", "ALTER TABLE $t DROP COLUMN s.a");

    table.assertMirrors(table.format() == DELTA ? held(HUDI, "HUDI_COLUMN_RENAMED") : exact(HUDI));
  }

  @Sources(value = DELTA, since = "3.4")
  void textThatIsStoredAsBareBinaryLimitsIceberg(SourceTable table) {
    TextMarks.importInto(table)
        .assertMirrors(limited(ICEBERG, "ICEBERG_TEXT_MARK", "bytes", "text"));

    Read mirror = table.read(ICEBERG);
    for (String other : List.of("bytes", "text")) {
      assertThatThrownBy(() -> table.judge().contents(mirror.without(List.of(other))))
          .hasMessageContaining("ClassCastException");
    }
    table.sql("INSERT OVERWRITE $t SELECT * FROM $t").assertMirrors();
  }

  @Sources(value = ICEBERG, since = "3.4")
  void shortDecimalsInBinaryLimitDeltasVectorizedReader(SourceTable table) {
    table.property("read.parquet.vectorization.enabled", "false").create("id INT, x DECIMAL(7, 2)");
    importFile(table, "optional int32 id; optional binary x (DECIMAL(7,2));", Map.of());
    table.assertMirrors(limited(DELTA, "DELTA_BINARY_DECIMAL", "x"), held(HUDI, "STORED_TYPE"));

    Read mirror = table.read(DELTA);
    assertThatThrownBy(() -> table.judge().contents(mirror)).isInstanceOf(SparkFailure.class);
    table
        .judge()
        .assertExact(
            table.contents(), mirror.setting("spark.sql.parquet.enableVectorizedReader", "false"));
  }

  @Sources(ICEBERG)
  void aStructThatHasLostAllStoredFieldsHolds(SourceTable table) {
    table.create("id INT, s STRUCT<a: INT>").insert("(1, named_struct('a', 1)), (2, NULL)").sync();
    table.sql("ALTER TABLE $t ADD COLUMN s.b INT", "ALTER TABLE $t DROP COLUMN s.a");

    table.assertMirrors(held(DELTA, "EMPTIED_STRUCT"), held(HUDI, "EMPTIED_STRUCT"));
    table.followRemedy(DELTA, "EMPTIED_STRUCT").assertMirrors();
  }

  @Sources(value = DELTA, since = "3.5")
  void namesThatIcebergKeepsLimitItsSparkReader(SourceTable table) {
    table
        .mergeOnRead()
        .partitionedBy("_partition")
        .create("id INT, _deleted BOOLEAN, _file STRING, _pos BIGINT, _partition STRING");
    table.insert("(1, true, 'a.csv', 1, 'p'), (2, false, 'b.csv', 0, 'p')");
    table.sql("DELETE FROM $t WHERE id = 2");

    table.assertMirrors(
        limited(ICEBERG, "ICEBERG_RESERVED_NAME", "_deleted", "_file", "_partition", "_pos"),
        held(HUDI, "HUDI_ROW_DELETES"));
    Read mirror = table.read(ICEBERG);
    for (String filter : List.of("_deleted", "_file = 'a.csv'", "_pos = 1", "_partition = 'p'")) {
      assertThatThrownBy(
              () ->
                  table
                      .spark()
                      .call(sessions -> mirror.load(sessions).where(filter).select("id").count()),
              filter)
          .hasMessageContaining("ValidationException");
    }
  }

  @Sources(DELTA)
  void aMirrorTakesTheFieldIdsOfImportedFilesWhileTheyAgree(SourceTable table) {
    table
        .create("id INT, n INT, box STRUCT<size: INT>")
        .insert("(1, 2, named_struct('size', 3))")
        .sync();
    importFile(
        table, "optional int32 id = 2; optional int32 n = 0; optional int32 other = 1;", Map.of());
    importFile(
        table,
        "optional int32 id = 2; optional group box = 7 { optional int32 size = 8; }",
        Map.of());
    table.sync().sql("ALTER TABLE $t ADD COLUMN note STRING").insert("(4, 5, NULL, 'a')").sync();

    importFile(table, "optional int32 id = 0; optional int32 n = 2;", Map.of());
    table.assertMirrors(held(ICEBERG, "ICEBERG_COLUMN_MISREAD"));
  }

  @Sources(DELTA)
  void eachSpellingThatAFileHasJoinsTheNameMapping(SourceTable table) {
    String name = table.path().getFileName().toString();
    table.sql(
        "CREATE TABLE "
            + name
            + " (id INT, box STRUCT<size: INT>, parts ARRAY<STRUCT<n: INT>>) USING parquet LOCATION '$path'",
        "INSERT OVERWRITE DIRECTORY '$path' USING parquet SELECT 1 ID, named_struct('Size', 2) Box, array(named_struct('N', 3)) Parts",
        "CONVERT TO DELTA " + name);
    table.insert("(4, named_struct('size', 5), array(named_struct('n', 6)))").sync();

    importFile(table, "optional int32 Id; optional group BOX { optional int32 SIZE; }", Map.of());
    table.syncedByANewDriver().assertMirrors();
  }

  @Sources(ICEBERG)
  void aColumnCalledMetadataHoldsDeltaOnlyBesideRowDeletes(SourceTable table) {
    table.mergeOnRead().create("id INT, _metadata STRING").insert("(1, 'a'), (2, 'b')").sync();
    table.sql("DELETE FROM $t WHERE id = 2");

    table
        .followRemedy(held(DELTA, "RESERVED_NAME").saying("_metadata"))
        .assertMirrors(held(HUDI, "HUDI_ROW_DELETES"));
  }

  @Sources(value = ICEBERG, needs = HUDI)
  void twinsInLetterCaseHold(SourceTable table) {
    table.setting("spark.sql.caseSensitive", "true");
    table.createAs("SELECT 1 id, named_struct('Mode', 'up', 'mode', 2) s");
    table.setting("spark.sql.caseSensitive", "false");

    table.followRemedy(HUDI, "NAMES_DIFFER_IN_CASE").assertMirrors();
  }

  @Sources(value = DELTA, since = "3.5")
  void aDottedNameBesideAStructHoldsIceberg(SourceTable table) {
    table.createAs("SELECT 1 `box.w`, named_struct('w', 2) box");

    table.assertMirrors(held(ICEBERG, "ICEBERG_DOTTED_NAME"), held(HUDI, "HUDI_INVALID_NAME"));
    table.followRemedy(ICEBERG, "ICEBERG_DOTTED_NAME").assertMirrors();
  }

  @Sources(
      value = DELTA,
      since = "3.5",
      each = {"repeated int32 x;", "optional int96 x;"})
  void anEncodingThatOnlySparkReadsHoldsIceberg(SourceTable table, String column) {
    String type = column.contains("int32") ? "ARRAY<INT>" : "TIMESTAMP";
    table.create("id INT, x " + type);
    // Spark 3.0 wrote INT96 in the Julian calendar, and left no mark but its version.
    importFile(table, "optional int32 id; " + column, Map.of("org.apache.spark.version", "3.0.3"));

    String code = column.contains("int32") ? "ICEBERG_TWO_LEVEL_LIST" : "JULIAN_CALENDAR";
    table.followRemedy(ICEBERG, code).assertMirrors();
  }

  @Sources(ICEBERG)
  void julianDatesThatIcebergImportedHoldTheMirrorsThatConvertThem(SourceTable table) {
    table.create("id INT, day DATE");
    importFile(
        table,
        "optional int32 id; optional int32 day (DATE);",
        Map.of("org.apache.spark.version", "2.4.8"));

    table.assertMirrors(held(DELTA, "JULIAN_CALENDAR"), held(HUDI, "JULIAN_CALENDAR"));
  }

  @Sources(value = DELTA, since = "3.5")
  void aClusteredTableIsRewrittenByAnOverwrite(SourceTable table) {
    table.sql("CREATE TABLE $t (id INT, x DATE) USING delta CLUSTER BY (id)");
    importFile(table, "optional int32 id; optional int32 x;", Map.of());

    table.followRemedy(held(ICEBERG, "STORED_TYPE").saying("streams on it stop")).assertMirrors();
  }

  private static void importFile(SourceTable table, String columns, Map<String, String> marks) {
    Path folder = table.path().resolve(table.format() == Format.DELTA ? "" : "data");
    Path file = folder.resolve("imported-" + UUID.randomUUID() + ".parquet");
    new RandomRows(new Random(1), !marks.isEmpty())
        .write(file, MessageTypeParser.parseMessageType("message row {" + columns + "}"), marks);
    if (table.format() == DELTA) {
      DeltaEdits.addFile(table, file);
    } else {
      table.sql(
          "CALL ice.system.add_files(table => '$t', source_table => '`parquet`.`" + folder + "`')");
    }
  }
}
