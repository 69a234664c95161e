package org.apache.xtable.it.exactness.side;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.Versions;
import org.apache.xtable.it.exactness.fixture.Mirrors;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Read;

/** Side files stand for the base files of Hudi that no mirror can list as they are. */
@Rotating
class ITHudiBaseFiles {
  private static final String SCHEMA_ON_READ = "hoodie.schema.on.read.enable";

  private static SourceTable withLogs(SourceTable table) {
    return table
        .mergeOnRead()
        .setting("hoodie.metadata.enable", "false")
        .setting("hoodie.parquet.small.file.limit", "0")
        .setting("hoodie.spark.sql.insert.into.operation", "upsert");
  }

  private static void assertOffersSideFiles(Mirrors mirrors, String code) {
    assertThat(mirrors.sync())
        .allSatisfy(
            (target, result) ->
                assertThat(result)
                    .matches(held(target, code).saying("With sideFiles=true")::allows));
  }

  private static SourceTable withSideFiles(SourceTable table) {
    return table.syncedWith(spec -> spec.sideFiles(true));
  }

  @Sources(HUDI)
  void bootstrappedFilesWithLogsAndACompaction(SourceTable table) {
    String original = Workspace.newPath("original").toString();
    // Hudi refuses to bootstrap from INT96.
    table
        .setting("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
        .call(
            spark -> {
              spark
                  .sql(
                      """
          SELECT int(id) AS id, concat('v', id) AS v, timestamp_seconds(id) AS at, CAST(id AS DECIMAL(5, 2)) AS price,
            array(named_struct('n', id)) AS items, if(id < 4, 'a', 'b') AS p FROM range(0, 6, 1, 2)
          """)
                  .write()
                  .partitionBy("p")
                  .parquet(original);
              return true;
            });
    withLogs(table)
        .sql(
            """
        CALL run_bootstrap(table => '$t', table_type => 'MERGE_ON_READ', bootstrap_path => '%s', base_path => '$path',
          rowKey_field => 'id', partition_path_field => 'p', parallelism => 1,
          options => 'hoodie.datasource.write.hive_style_partitioning=true,hoodie.datasource.write.precombine.field=id')
        """
                .formatted(original));
    assertOffersSideFiles(table.mirrors(), "HUDI_BOOTSTRAPPED");
    withSideFiles(table)
        .sync()
        .sql(
            "CREATE TABLE $t USING hudi LOCATION '$path'",
            "INSERT INTO $t PARTITION (p = 'a') SELECT id, 'new', at, price, items FROM $t WHERE id = 1",
            "DELETE FROM $t WHERE id = 2");
    assertThat(table.query("SELECT v FROM $t"))
        .containsExactlyInAnyOrder("v0", "new", "v3", "v4", "v5");
    table.assertMirrors();
    table.compact().assertMirrors();
  }

  @Sources(value = HUDI, since = "3.5")
  void orcFilesOfEveryTypeWithLogs(SourceTable table) {
    withLogs(table)
        .property("hoodie.table.base.file.format", "ORC")
        .partitionedBy("p")
        .create(
            """
            id INT, yes BOOLEAN, big BIGINT, f FLOAT, d DOUBLE, price DECIMAL(30, 2), v STRING, raw BINARY,
            at TIMESTAMP, s STRUCT<n: INT, list: ARRAY<STRING>>, m MAP<STRING, INT>, p STRING
            """)
        .insert(
            """
            (1, true, -9223372036854775808L, 0.1F, double('NaN'), -1.50, 'žluť', X'00FF',
             TIMESTAMP'2024-05-06 07:08:09.123456', (1, array('a', 'b')), map('z', 1, 'a', NULL), 'a'),
            (2, false, 1L, -0.0F, 1.5D, 0, '', X'', TIMESTAMP'1969-12-31 23:59:58',
             (NULL, array()), map(), 'a'),
            (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'a'),
            (4, NULL, 4L, NULL, NULL, NULL, 'old', NULL, NULL, NULL, NULL, 'a'),
            (5, NULL, 5L, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'b')
            """);
    assertOffersSideFiles(table.mirrors(), "NOT_PARQUET");
    withSideFiles(table)
        .sync()
        .sql(
            "ALTER TABLE $t ADD COLUMNS (extra INT)",
            "UPDATE $t SET v = 'new', extra = 7 WHERE id = 4");
    table.assertMirrors();
  }

  /** Hudi 1.2 cannot write a date that may be null to ORC, and SQL declares no other. */
  @Sources(value = HUDI, since = "3.5")
  void datesInOrc(SourceTable table) {
    withSideFiles(table)
        .save(
            "SELECT * FROM VALUES (1, DATE'2024-02-29'), (2, DATE'1500-03-01') AS given(id, day)",
            "overwrite",
            Map.of(
                "hoodie.table.name",
                "dates",
                "hoodie.datasource.write.operation",
                "insert",
                "hoodie.table.base.file.format",
                "ORC",
                "hoodie.metadata.enable",
                "false"));
    table.assertMirrors();
  }

  /** So a mirror has no rows to equal. */
  @Sources(value = HUDI, since = "3.5")
  void hudisOwnReaderFailsOnHFilesAndOnAMergerThatNoQueryNames(SourceTable table) {
    withSideFiles(withLogs(table)).create("id INT").insert("(1)").insert("(1)");
    Path file = table.path().resolve(".hoodie/hoodie.properties");
    String properties = TableFiles.text(file);
    Map.of(
            "HUDI_CUSTOM_MERGE|No valid spark merger",
                "hoodie.record.merge.mode=CUSTOM\nhoodie.record.merge.strategy.id=1234",
            "NOT_PARQUET|Unsupported file format: HFILE", "hoodie.table.base.file.format=HFILE")
        .forEach(
            (outcome, lines) -> {
              String[] parts = outcome.split("\\|", 2);
              TableFiles.overwrite(file, (properties + "\n" + lines).getBytes(UTF_8));
              assertThat(table.syncedByANewDriver().mirrors().sync().values())
                  .allMatch(result -> result.code().equals(parts[0]));
              assertThatThrownBy(table::contents).hasMessageContaining(parts[1]);
            });
  }

  /** Hudi 1.1 corrects the schema of such a table, and leaves its files as they are. */
  @Sources(
      value = HUDI,
      since = "3.5",
      each = {"avro", "parquet"})
  void millisecondsThatAreLabelledAsMicroseconds(SourceTable table, String blocks) {
    String row = "(%d, timestamp_micros(%dL), named_struct('at', timestamp_micros(%<dL)))";
    withSideFiles(withLogs(table))
        .property("hoodie.write.table.version", "6")
        .property("hoodie.table.version", "6")
        .setting("hoodie.logfile.data.block.format", blocks)
        .create("id INT, at TIMESTAMP, s STRUCT<at: TIMESTAMP>")
        .insert(row.formatted(1, 1_700_000_000_001L) + "," + row.formatted(2, -2L))
        .insert(row.formatted(3, 1_600_000_000_003L))
        .sync()
        .insert(row.formatted(2, 1_700_000_000_002L));
    Path commit = Versions.newestCommit(HUDI, table.path());
    TableFiles.overwrite(
        commit,
        TableFiles.text(commit).replace("timestamp-micros", "timestamp-millis").getBytes(UTF_8));
    assertThat(table.contents().rows()).filteredOn(text -> text.contains("2023-11-14")).hasSize(2);
    table.assertMirrors();
    table.syncedWith(spec -> spec.sideFiles(false).readOptimized(true));
    assertThat(table.mirrors().sync().values())
        .allMatch(result -> result.code().equals("HUDI_MISLABELLED_MILLISECONDS"));
  }

  @Sources(HUDI)
  void namesThatOtherColumnsHadInFilesWithLogs(SourceTable table) {
    withLogs(table)
        .setting(SCHEMA_ON_READ, "true")
        .setting("hoodie.datasource.write.schema.allow.auto.evolution.column.drop", "true")
        .create("id INT, a STRING, b STRING")
        .insert("(1, 'a1', 'b1'), (2, 'a2', 'b2'), (3, 'a3', 'b3')")
        .insert("(1, 'logged a', 'logged b')")
        .sql("ALTER TABLE $t RENAME COLUMN a TO c", "ALTER TABLE $t ADD COLUMNS (a STRING)")
        .insert("(2, 'new c', 'new b', 'new a')");
    Read evolved = table.read(HUDI).option(SCHEMA_ON_READ, "true");
    new Mirrors(table.spark(), evolved, spec -> spec.sideFiles(true)).assertSynced();
  }

  /**
   * No file has the name in its earlier meaning, and yet both columns have been stored under it.
   */
  @Sources(HUDI)
  void aNameThatTwoLiveColumnsHaveHad(SourceTable table) {
    table
        .setting(SCHEMA_ON_READ, "true")
        .setting("hoodie.metadata.enable", "false")
        .setting("hoodie.datasource.write.schema.allow.auto.evolution.column.drop", "true")
        .create("id INT, a STRING")
        .insert("(1, 'old')")
        .sql(
            "ALTER TABLE $t RENAME COLUMN a TO c",
            "ALTER TABLE $t ADD COLUMNS (a STRING)",
            "INSERT OVERWRITE $t VALUES (2, 'c', 'a')");
    Read evolved = table.read(HUDI).option(SCHEMA_ON_READ, "true");
    assertThat(new Mirrors(table.spark(), evolved, spec -> spec).sync().values())
        .allMatch(result -> result.code().endsWith("_NAME_REUSED"));
    new Mirrors(table.spark(), evolved, spec -> spec.sideFiles(true)).assertSynced();
  }
}
