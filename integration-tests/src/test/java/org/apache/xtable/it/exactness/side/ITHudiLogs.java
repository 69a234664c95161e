package org.apache.xtable.it.exactness.side;

import static org.apache.xtable.it.harness.Format.HUDI;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.fixture.Mirrors;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** With side files, the mirrors of a merge-on-read table equal Hudi's snapshot query. */
class ITHudiLogs {
  private static final String EXHAUSTIVE = "xtable.exhaustive";
  private static final String OPERATION = "hoodie.spark.sql.insert.into.operation";
  private static final String ALLOWS_DROPS =
      "hoodie.datasource.write.schema.allow.auto.evolution.column.drop";
  private static final String COLUMNS = "id INT, a STRING, b STRING, seq BIGINT";

  private static SourceTable changeStream(SourceTable table) {
    return table
        .mergeOnRead()
        .property("preCombineField", "seq")
        .setting("hoodie.metadata.enable", "false")
        .setting("hoodie.compact.inline", "false")
        .setting("hoodie.parquet.small.file.limit", "0")
        .setting(OPERATION, "upsert")
        .syncedWith(spec -> spec.sideFiles(true));
  }

  private static List<Path> filesOf(SourceTable table, String name) {
    return TableFiles.checksums(table.path()).keySet().stream()
        .filter(file -> file.getFileName().toString().matches(name))
        .toList();
  }

  private static void assertLogsAreMirrored(SourceTable table) {
    assertThat(filesOf(table, "\\.[^.].*\\.log\\..*")).isNotEmpty();
    table.assertMirrors();
  }

  @Sources(HUDI)
  void updatesLateEventsAndDeletes(SourceTable table) {
    changeStream(table)
        .partitionedBy("p")
        .create(COLUMNS + ", p STRING")
        .insert("(1, 'a', 'b', 5L, 'x'), (2, 'a', 'b', 5L, 'x'), (3, 'a', 'b', 5L, 'y')")
        .insert("(1, 'new', NULL, 7L, 'x'), (2, 'late', 'late', 4L, 'x')")
        .sync()
        .insert("(1, 'between', 'between', 6L, 'x')")
        .sql("DELETE FROM $t WHERE id = 3");
    assertLogsAreMirrored(table);
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(
      value = HUDI,
      each = {"avro", "parquet"})
  void everyTypeInEitherKindOfBlock(SourceTable table, String blocks) {
    String values =
        """
        (%1$d, %2$s, true, 1.5F, -0.0D, -12.34BD, -123456789012345678901.5BD, DATE'2024-02-29',
         TIMESTAMP'1969-12-31 23:59:59.123456', X'00ff', 'žluť', array(1, %1$d), map('k', 1L, 'j', NULL),
         named_struct('n', 1.25BD, 'inner', array(named_struct('d', DATE'1901-01-01'))), DATE'2024-01-02')
        """;
    changeStream(table)
        .setting("hoodie.logfile.data.block.format", blocks)
        .partitionedBy("day")
        .create(
            """
            id INT, seq DECIMAL(5, 1), yes BOOLEAN, f FLOAT, d DOUBLE, small DECIMAL(4, 2), large DECIMAL(30, 1),
            born DATE, at TIMESTAMP, raw BINARY, text STRING, list ARRAY<INT>, pairs MAP<STRING, BIGINT>,
            s STRUCT<n: DECIMAL(3, 2), inner: ARRAY<STRUCT<d: DATE>>>, day DATE
            """)
        .insert(
            values.formatted(1, "1.0")
                + ","
                + values.formatted(2, "1.0")
                + ","
                + values.formatted(3, "1.0"))
        .insert(values.formatted(1, "2.0") + "," + values.formatted(2, "0.5"))
        .sql("UPDATE $t SET list = NULL, s = NULL, text = NULL, seq = 3.0 WHERE id = 3");
    assertLogsAreMirrored(table);
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(
      value = HUDI,
      each = {
        "OverwriteWithLatestAvroPayload",
        "DefaultHoodieRecordPayload",
        "PartialUpdateAvroPayload",
        "OverwriteNonDefaultsWithLatestAvroPayload"
      })
  void payloadsAtTableVersion6(SourceTable table, String payload) {
    payloads(
        table.property("hoodie.write.table.version", "6").property("hoodie.table.version", "6"),
        payload);
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(
      value = HUDI,
      since = "3.5",
      each = {"OverwriteWithLatestAvroPayload", "PartialUpdateAvroPayload"})
  void payloads(SourceTable table, String payload) {
    changeStream(table)
        .property("payloadClass", "org.apache.hudi.common.model." + payload)
        .create(COLUMNS + ", _hoodie_is_deleted BOOLEAN")
        .insert(
            """
            (1, 'a', NULL, 5L, false), (2, NULL, 'b', 5L, false), (3, 'a', 'b', 5L, false),
            (4, 'a', 'b', 5L, false), (5, 'a', 'b', 5L, false), (6, 'a', 'b', 5L, false)
            """)
        .insert(
            """
            (1, NULL, 'new', 7L, false), (2, 'late', 'late', 4L, false), (3, 'late', NULL, 4L, true),
            (4, 'gone', NULL, 7L, true), (5, 'new', NULL, 8L, false), (6, 'gone', NULL, 7L, true)
            """)
        .insert(
            """
            (1, 'between', 'between', 6L, false), (4, 'back', NULL, 6L, false), (5, 'late', NULL, 6L, true),
            (6, NULL, 'back', 9L, false)
            """);
    assertLogsAreMirrored(table);
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(
      value = HUDI,
      since = "3.5",
      each = {"EVENT_TIME_ORDERING", "COMMIT_TIME_ORDERING"})
  void aMergeThatLogsOnlySomeColumns(SourceTable table, String mode) {
    String merge =
        "MERGE INTO $t t USING (SELECT * FROM VALUES %s AS s(id, v, seq)) s ON t.id = s.id"
            + " WHEN MATCHED THEN UPDATE SET t.%s = s.v, t.seq = s.seq";
    changeStream(table)
        .property("recordMergeMode", mode)
        .create(COLUMNS)
        .insert("(1, 'a', 'b', 5L), (2, 'a', 'b', 5L), (3, 'a', 'b', 5L), (4, 'a', 'b', 5L)")
        .sql(
            merge.formatted("(1, 'new', 7L), (2, 'late', 4L), (3, 'new', 7L)", "a"),
            merge.formatted("(1, 'between', 6L), (3, NULL, 8L)", "b"));
    assertLogsAreMirrored(table);
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(HUDI)
  void duplicateKeys(SourceTable table) {
    changeStream(table)
        .setting(OPERATION, "bulk_insert")
        .setting("hoodie.combine.before.insert", "false")
        .create(COLUMNS)
        .insert(
            "(1, 'a', 'b', 1L), (1, 'c', 'd', 2L), (2, 'a', 'b', 1L), (2, 'c', 'd', 2L), (3, 'a', 'b', 1L)");
    assertThat(table.contents().rows()).hasSize(5);
    table
        .setting(OPERATION, "upsert")
        .insert("(1, 'new', 'new', 3L)")
        .sql("DELETE FROM $t WHERE id = 2");
    assertLogsAreMirrored(table);
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(HUDI)
  void groupsWithNoBaseFileThroughACompactionAndARollback(SourceTable table) {
    changeStream(table)
        .property("hoodie.index.type", "INMEMORY")
        .setting("hoodie.compact.inline.max.delta.commits", "1")
        .create(COLUMNS)
        .insert("(1001, 'a', 'b', 1L), (1002, 'a', 'b', 1L)")
        .sync()
        .sql("SCHEDULE COMPACTION ON $t")
        .insert("(1001, 'while pending', 'b', 2L)");
    assertThat(filesOf(table, "[^x.].*\\.parquet")).isEmpty();
    assertLogsAreMirrored(table);
    table.sql("RUN COMPACTION ON $t").assertMirrors();
    table.insert("(1002, 'undone', 'b', 3L)").sync();
    table.sql("CALL rollback_to_instant(table => '$t', instant_time => '" + table.version() + "')");
    assertThat(table.query("SELECT a FROM $t")).containsExactlyInAnyOrder("while pending", "a");
    table.assertMirrors();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(HUDI)
  void columnsThatAreAddedAndRenamedOverLogs(SourceTable table) {
    changeStream(table)
        .setting("hoodie.schema.on.read.enable", "true")
        .setting(ALLOWS_DROPS, "true")
        .create(COLUMNS)
        .insert("(1, 'a', 'b', 1L), (2, 'a', 'b', 1L), (3, 'a', 'b', 1L)")
        .insert("(1, 'logged', 'logged', 2L)")
        .sync()
        .sql("ALTER TABLE $t ADD COLUMNS (c INT)", "ALTER TABLE $t RENAME COLUMN a TO renamed")
        .insert("(2, 'renamed', 'b', 2L, 7)");
    Read evolved = table.read(HUDI).option("hoodie.schema.on.read.enable", "true");
    new Mirrors(table.spark(), evolved, spec -> spec.sideFiles(true)).assertSynced();
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(HUDI)
  void logCompaction(SourceTable table) {
    changeStream(table)
        .create(COLUMNS)
        .insert("(1, 'a', 'b', 5L), (2, 'a', 'b', 5L), (3, 'a', 'b', 5L)")
        .insert("(1, 'new', 'b', 7L), (2, 'late', 'b', 4L)")
        .sql("DELETE FROM $t WHERE id = 3")
        .sync()
        .setting("hoodie.log.compaction.inline", "true")
        .setting("hoodie.log.compaction.enable", "true")
        .setting("hoodie.log.compaction.blocks.threshold", "2")
        .insert("(1, 'between', 'b', 6L)");
    assertThat(filesOf(table, "\\d+\\.logcompaction\\.requested")).isNotEmpty();
    assertLogsAreMirrored(table);
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(HUDI)
  void noMetaColumns(SourceTable table) {
    changeStream(table)
        .property("hoodie.populate.meta.fields", "false")
        .property("primaryKey", "a")
        .setting("hoodie.spark.sql.optimized.writes.enable", "false")
        .create(COLUMNS)
        .insert("(1, 'k', 'b', 1L), (2, 'l', 'b', 1L), (3, 'm', 'b', 1L)")
        .insert("(7, 'k', 'new', 2L)")
        .sql("DELETE FROM $t WHERE id = 2");
    assertLogsAreMirrored(table);
  }

  @EnabledIfSystemProperty(named = EXHAUSTIVE, matches = "true")
  @Sources(HUDI)
  void namesThatOtherColumnsHadAreToldApartByCopies(SourceTable table) {
    table
        .setting("hoodie.schema.on.read.enable", "true")
        .setting(ALLOWS_DROPS, "true")
        .setting("hoodie.metadata.enable", "false")
        .partitionedBy("p")
        .create(COLUMNS + ", p STRING")
        .insert("(1, 'a', 'b', 1L, 'x')");
    Read evolved = table.read(HUDI).option("hoodie.schema.on.read.enable", "true");
    Mirrors mirrors = new Mirrors(table.spark(), evolved, spec -> spec.sideFiles(true));
    mirrors.sync();
    table.sql("ALTER TABLE $t DROP COLUMN b", "ALTER TABLE $t ADD COLUMNS (b STRING)");
    mirrors.assertSynced();
    table.sql(
        "ALTER TABLE $t RENAME COLUMN a TO c",
        "ALTER TABLE $t ADD COLUMNS (a STRING)",
        "INSERT INTO $t PARTITION (p = 'y') VALUES (2, 'c', 1L, 'new b', 'new a')");
    mirrors.assertSynced();
  }
}
