package org.apache.xtable.it.catalogs;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** A job and the command line find sources in catalogs, and leave no entry behind in them. */
@EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
class ITEntryLifecycle {
  private static final SparkLine LINE = SparkLine.SPARK_3_5;
  private static final String ICEBERG_CATALOG = "org.apache.iceberg.spark.SparkCatalog";

  private static CatalogServers servers;

  private final Path warehouse = Workspace.newPath("sales");
  private final String db = warehouse.getFileName().toString();

  @BeforeAll
  static void startServers() {
    servers = new CatalogServers();
  }

  @AfterAll
  static void stopServers() {
    servers.close();
  }

  @Test
  void entriesFollowRenamesAndGoWithTheirMirror() {
    String mirrors = db + "_mirrors";
    SparkLaunch launch =
        job()
            .conf("spark.xtable.tables", db + ".*")
            .conf("spark.xtable.targets", "ICEBERG")
            .conf(
                "spark.xtable.publish.iceberg",
                "lake.{db}_mirrors.{table}, ice.{db}_mirrors.{table}");
    try (LiveSpark job = LiveSpark.start(launch)) {
      Session spark = job.session();
      spark.sql(
          "CREATE DATABASE " + db + " LOCATION '" + warehouse + "'",
          "CREATE TABLE " + db + ".moves USING delta AS SELECT 1 id",
          "CREATE TABLE "
              + db
              + ".stays USING delta LOCATION '"
              + warehouse.resolve("stays")
              + "' AS SELECT 2 id",
          "CALL xtable.sync('" + db + ".moves')",
          "CALL xtable.sync('" + db + ".stays')");
      assertEntries(spark, mirrors, "moves", "stays");

      spark.sql(
          "ALTER TABLE " + db + ".moves RENAME TO " + db + ".moved",
          "ALTER TABLE " + db + ".stays RENAME TO " + db + ".stayed");
      for (String name : List.of("moved", "stayed")) {
        job.jvm().awaitOutput("as ice." + mirrors + "." + name);
      }
      assertEntries(spark, mirrors, "moved", "stayed");
      assertThat(warehouse.resolve("moves")).doesNotExist();
      assertThat(spark.sql("SELECT id FROM lake." + mirrors + ".moved")).containsExactly("1");
      assertThat(spark.sql("SELECT id FROM ice." + mirrors + ".stayed")).containsExactly("2");

      spark.sql(
          "SET spark.xtable.enabled=false",
          "ALTER TABLE " + db + ".stayed RENAME TO " + db + ".later");
      commandLine(
              definitions()
                  .conf(
                      "spark.xtable.publish.iceberg",
                      "lake.{db}_mirrors.{table}, ice.{db}_mirrors.{table}"),
              "--table",
              "hms." + db + ".later",
              "--targets",
              "ICEBERG")
          .awaitSuccess();
      assertEntries(spark, mirrors, "later", "moved");

      assertThat(
              commandLine(
                      definitions(),
                      "--table",
                      "hms." + db + ".later",
                      "--targets",
                      "ICEBERG",
                      "--remove")
                  .awaitSuccess())
          .contains("REMOVED");
      assertEntries(spark, mirrors, "moved");
      spark.sql(
          "SET spark.xtable.enabled=true",
          "SET spark.xtable.publish.iceberg=none",
          "CALL xtable.remove('" + db + ".moved')");

      assertEntries(spark, mirrors);

      assertThat(
              spark.sql(
                  "SELECT id FROM " + db + ".moved UNION ALL SELECT id FROM " + db + ".later"))
          .containsExactlyInAnyOrder("1", "2");
      assertThat(job.finish())
          .doesNotContain(" ERROR XTable")
          .contains("Dropped the entry lake." + mirrors + ".stays");
    }
  }

  @Test
  void theCommandLineFindsSourcesWithNoFormatJarAndNoSpark() {
    try (LiveSpark job = LiveSpark.start(job().conf("spark.xtable.enabled", "false"))) {
      Session spark = job.session();
      spark.sql(
          "CREATE DATABASE " + db + " LOCATION '" + warehouse + "'",
          "CREATE NAMESPACE lake." + db,
          "CREATE NAMESPACE lake." + db + "_glue",
          "CREATE TABLE " + db + ".in_hive USING delta AS SELECT 1 id",
          "CREATE TABLE " + db + ".plain USING parquet AS SELECT 1 id",
          "CREATE VIEW " + db + ".a_view AS SELECT 1 id",
          "CREATE TABLE delta.`" + warehouse.resolve("in_unity") + "` USING delta AS SELECT 2 id",
          "CREATE TABLE ice." + db + ".iceberg_in_hive USING iceberg AS SELECT 3 id",
          "CREATE TABLE lake."
              + db
              + ".in_rest USING iceberg LOCATION '"
              + warehouse.resolve("in_rest")
              + "' AS SELECT 4 id",
          "CREATE TABLE lake."
              + db
              + "_glue.in_glue USING iceberg LOCATION '"
              + warehouse.resolve("in_glue")
              + "' TBLPROPERTIES ('xtable.targets' = 'DELTA') AS SELECT 5 id");
      String file =
          spark
              .sql(
                  "SELECT file FROM lake."
                      + db
                      + "_glue.in_glue.metadata_log_entries ORDER BY timestamp DESC")
              .get(0);
      servers.registerIcebergInGlue(db, "in_glue", warehouse.resolve("in_glue"), file);
      servers.createSchemaInUnity(db);
      servers.registerInUnity(db, "in_unity", warehouse.resolve("in_unity"));

      commandLine(
              definitions().conf("spark.xtable.publish.delta", "hms.{db}.{table}_mirror"),
              "--table",
              "aws." + db + ".*")
          .awaitSuccess();
      String backfill =
          commandLine(
                  definitions()
                      .conf(
                          "spark.xtable.tables",
                          String.format("hms.%1$s.*, lake.%1$s.*, uc.main.%1$s.*", db))
                      .conf("spark.xtable.targets", "DELTA,ICEBERG"))
              .awaitSuccess();
      assertThat(backfill).doesNotContain("in_glue_mirror", ".plain", "a_view");
      assertThat(
              commandLine(
                      definitions().conf("spark.sql.defaultCatalog", "ice"),
                      "--status",
                      "--table",
                      db + ".*")
                  .awaitSuccess())
          .contains("ice." + db + ".iceberg_in_hive")
          .doesNotContain(db + ".in_hive");
      ForkedJvm needsSpark = commandLine(definitions(), "--status", "--table", db + ".in_hive");
      assertThat(needsSpark.awaitExit()).isNotZero();
      assertThat(needsSpark.output()).contains("Executor memory");

      assertThat(spark.sql("SELECT id FROM " + db + ".in_glue_mirror")).containsExactly("5");
      assertThat(mirrored(spark, ICEBERG, "in_hive", "in_unity")).containsExactly("1", "2");
      assertThat(mirrored(spark, DELTA, "iceberg_in_hive", "in_rest")).containsExactly("3", "4");

      spark.sql("SET spark.xtable.enabled=true");
      assertThat(spark.sql("CALL xtable.status('spark_catalog." + db + ".*')")).hasSize(2);
      assertThat(spark.sql("CALL xtable.status('ice." + db + ".*')"))
          .singleElement()
          .asString()
          .contains("iceberg_in_hive");
    }
  }

  private List<String> mirrored(Session spark, Format format, String... folders) {
    List<String> paths =
        Stream.of(folders).map(name -> warehouse.resolve(name).toString()).toList();
    return spark.call(
        session ->
            paths.stream()
                .flatMap(
                    path -> session.read().format(format.id()).load(path).collectAsList().stream())
                .map(Row::mkString)
                .toList());
  }

  private static void assertEntries(Session spark, String database, String... names) {
    for (String catalog : List.of("lake", "ice")) {
      assertThat(spark.sql("SHOW TABLES IN " + catalog + "." + database))
          .as(catalog)
          .map(row -> row.split("\\|", -1)[1])
          .containsExactlyInAnyOrder(names);
    }
  }

  private static SparkLaunch job() {
    return withIcebergCatalogs(
            LiveSpark.tuned(SparkLaunch.on(LINE).writing(DELTA).writing(ICEBERG).withBundle()))
        .extension("org.apache.xtable.spark.XTableExtensions")
        .conf("spark.sql.catalogImplementation", "hive")
        // The test metastore has no tables for locks.
        .conf("spark.hadoop.iceberg.engine.hive.lock-enabled", "false")
        .conf("spark.hadoop.hive.metastore.uris", servers.uri("hive"));
  }

  private static SparkLaunch withIcebergCatalogs(SparkLaunch launch) {
    return servers
        .withRestCatalog(launch)
        .conf("spark.xtable.catalog.lake.timeout", "3min")
        .conf("spark.sql.catalog.ice", ICEBERG_CATALOG)
        .conf("spark.sql.catalog.ice.type", "hive")
        .conf("spark.sql.catalog.ice.uri", servers.uri("hive"))
        .conf("spark.sql.catalog.ice.cache-enabled", "false")
        .conf("spark.xtable.catalog.ice.timeout", "3min");
  }

  /** With no format jar, and with too little memory for executors, so that Spark cannot start. */
  private static SparkLaunch definitions() {
    return withIcebergCatalogs(SparkLaunch.on(LINE))
        .conf("spark.executor.memory", "1m")
        .environment("AWS_EC2_METADATA_DISABLED", "true")
        .environment("AWS_REGION", "us-east-1")
        .environment("AWS_ACCESS_KEY_ID", "made-up-key")
        .environment("AWS_SECRET_ACCESS_KEY", "made-up-secret")
        .conf("spark.xtable.catalog.aws.type", "glue")
        .conf("spark.xtable.catalog.aws.uri", servers.uri("glue"))
        .conf("spark.xtable.catalog.aws.timeout", "3min")
        .conf("spark.xtable.catalog.hms.type", "hive")
        .conf("spark.xtable.catalog.hms.uri", servers.uri("hive"))
        .conf("spark.xtable.catalog.hms.timeout", "3min")
        .conf("spark.xtable.catalog.uc.type", "unity")
        .conf("spark.xtable.catalog.uc.uri", servers.uri("unity"))
        .conf("spark.xtable.catalog.uc.timeout", "3min");
  }

  private static ForkedJvm commandLine(SparkLaunch launch, String... arguments) {
    return launch.submit(LINE.bundle(), "org.apache.xtable.spark.XTableSparkSync", arguments);
  }
}
