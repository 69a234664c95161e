package org.apache.xtable.it.catalogs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.Test;

/** Parquet tables of a Hive Metastore, which Spark and our own client must understand alike. */
@Rotating
class ITMetastoreParquet {
  private static final SparkLine LINE = SparkLine.SPARK_3_5;
  private static final List<String> TABLES = List.of("serde", "sparks");

  private final Path lake = Workspace.newFolder("lake");

  private static SparkLaunch withCatalog(SparkLaunch launch, String uri) {
    return launch
        .conf("spark.xtable.catalog.hms.type", "hive")
        .conf("spark.xtable.catalog.hms.uri", uri)
        .conf("spark.xtable.sourceFormat", "PARQUET")
        .conf("spark.xtable.targets", "DELTA,ICEBERG");
  }

  @Test
  void theCommandLineNeedsNoSparkAndEntriesOutliveAnOverwrite() {
    try (CatalogServers servers = new CatalogServers(List.of("hive"));
        LiveSpark job = LiveSpark.start(launch(servers.uri("hive")))) {
      Session session = job.session();
      session.sql("CREATE DATABASE db LOCATION '" + lake + "'");
      for (String table : TABLES) {
        session.sql(
            "CREATE TABLE db.%s (Id INT, code VARCHAR(5), Day DATE) %s PARTITIONED BY (Day)"
                .formatted(table, table.equals("serde") ? "STORED AS PARQUET" : "USING parquet"),
            "ALTER TABLE db.%s ADD PARTITION (Day = '2024-01-01') LOCATION '%s'"
                .formatted(table, Workspace.newFolder("outside")),
            "INSERT INTO db.%s VALUES (1, 'a', DATE '2024-01-01'), (2, 'b', DATE '2024-01-02'), (3, 'c', NULL)"
                .formatted(table));
      }
      try (ForkedJvm sync =
          withCatalog(SparkLaunch.on(LINE), servers.uri("hive"))
              .submit(
                  LINE.bundle(),
                  "org.apache.xtable.spark.XTableSparkSync",
                  "--table",
                  "hms.db.*")) {
        assertThat(sync.awaitSuccess()).contains("hms.db.serde", "hms.db.sparks");
      }
      for (String table : TABLES) {
        Contents source =
            session.call(spark -> new Contents(Format.DELTA, spark.table("db." + table)));
        assertThat(source.rows()).hasSize(3);
        Judge judge = new Judge(job);
        judge.assertExact(source, Read.of(Format.DELTA, lake.resolve(table)));
        judge.assertExact(source, Read.of(Format.ICEBERG, lake.resolve(table + "/_iceberg")));
        assertThat(session.sql("CALL xtable.sync('db." + table + "')"))
            .hasSize(2)
            .allMatch(row -> row.contains("UP_TO_DATE"));
      }
      overwritePublished(job);
    }
  }

  private static void overwritePublished(LiveSpark job) {
    Session session = job.session();
    session.sql(
        "CREATE TABLE db.whole (id INT) USING parquet TBLPROPERTIES ('xtable.targets' = 'ICEBERG',"
            + " 'xtable.publish.iceberg' = 'hms.db.whole_iceberg')");
    for (int id = 1; id <= 3; id++) {
      session.sql("INSERT OVERWRITE db.whole VALUES (" + id + ")");
      session.sql("CALL xtable.sync('db.whole', 'ICEBERG')");
      assertThat(job.session(Format.ICEBERG).sql("SELECT id FROM published.db.whole_iceberg"))
          .containsExactly(String.valueOf(id));
    }
    assertThat(job.finish()).doesNotContain("ERROR XTable");
  }

  private static SparkLaunch launch(String uri) {
    return withCatalog(LiveSpark.tuned(SparkLaunch.on(LINE)), uri)
        .part("delta")
        .part("iceberg")
        .withBundle()
        .extension("org.apache.xtable.spark.XTableExtensions")
        .conf("spark.sql.catalogImplementation", "hive")
        .conf("spark.hadoop.hive.metastore.uris", uri)
        .conf("spark.hadoop.hive.exec.dynamic.partition.mode", "nonstrict")
        .conf("spark.sql.catalog.published", "org.apache.iceberg.spark.SparkCatalog")
        .conf("spark.sql.catalog.published.type", "hive")
        .conf("spark.sql.catalog.published.cache-enabled", "false");
  }
}
