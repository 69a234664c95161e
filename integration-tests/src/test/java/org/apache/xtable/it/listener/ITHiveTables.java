package org.apache.xtable.it.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Contents;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Parquet tables of an embedded Hive metastore, in a job that also has Delta's extension. */
@Rotating
class ITHiveTables {
  private final Path lake = Workspace.newFolder("lake");
  private final Path metastore = Workspace.newPath("metastore");

  private SparkLaunch withHive(SparkLaunch launch) {
    return launch
        .conf("spark.sql.catalogImplementation", "hive")
        .conf("spark.sql.warehouse.dir", lake.toString())
        .conf(
            "spark.hadoop.javax.jdo.option.ConnectionURL",
            "jdbc:derby:" + metastore + ";create=true")
        .conf("spark.hadoop.hive.exec.dynamic.partition.mode", "nonstrict");
  }

  private String folderOf(String table) {
    return lake.resolve("db.db").resolve(table).toString();
  }

  private List<String> judged(ListeningJob job, String table) {
    return ParquetJudge.assertMirrored(
        ParquetJudge.contents(job.session(), "db." + table), folderOf(table));
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.it.harness.SparkLine#full")
  void mirrorsFollowEveryStatement(SparkLine line) {
    SparkLaunch launch =
        line.has("delta") ? ListeningJob.launch(line, Format.DELTA) : ListeningJob.launch(line);
    Contents last;
    try (ListeningJob job =
        new ListeningJob(
            withHive(launch)
                .extension("org.apache.xtable.spark.XTableExtensions")
                .conf("spark.xtable.tables", "db.*")
                .conf("spark.xtable.sourceFormat", "PARQUET"))) {
      job.session().sql("CREATE DATABASE db", "CREATE TABLE db.text USING csv AS SELECT 1 AS id");
      changePartitions(job);
      writeThroughHive(job);
      replaceWholeTables(job);
      runCommands(job, line);
      if (line.has("delta")) {
        keepDeltaApart(job);
      }

      job.set("sync.async", "true");
      job.set("sync.debounce", "1h");
      job.set("sync.maxDelay", "1h");
      job.session().sql("INSERT INTO db.serde VALUES (9, 'last', 'z')");
      last = ParquetJudge.contents(job.session(), "db.serde");
      if (line.isAtLeast("4.0")) {
        job.session().run(spark -> spark.stop());
      }
      assertThat(job.spark().finish()).doesNotContain("ERROR XTable");
    }
    assertThat(ParquetJudge.assertMirrored(last, folderOf("serde")))
        .anyMatch(row -> row.contains("last"));
    assertThat(Path.of(folderOf("text"), "_delta_log")).doesNotExist();
    runCommandLine(line, last);
  }

  /** The folder holds a partition that is not registered, and one lies outside the folder. */
  private void changePartitions(ListeningJob job) {
    String folder = folderOf("orders");
    String outside = Workspace.newPath("outside").toString();
    Session session = job.session();
    job.assertMirrors(
        "db.orders",
        "CREATE TABLE db.orders (Id INT, code CHAR(3), note VARCHAR(9), Day INT, area STRING) USING parquet PARTITIONED BY (Day, area)",
        "INSERT INTO db.orders VALUES (1, 'a', 'x', 1, 'a/b'), (2, 'bb', 'y', 1, NULL), (3, 'c', NULL, 2, '007')",
        "INSERT OVERWRITE db.orders PARTITION (day = 2, area) VALUES (4, 'd', 'z', 'e f')");
    for (String path : List.of(folder + "/Day=8/area=x", outside + "/first", outside + "/second")) {
      session.run(
          spark ->
              spark.sql("SELECT " + path.length() + " AS ID, 'abc' AS CODE").write().parquet(path));
    }
    job.assertMirrors("db.orders", "ALTER TABLE db.orders ADD COLUMNS (amount DECIMAL(9, 2))");
    assertThat(judged(job, "orders")).hasSize(3);

    job.assertMirrors(
        "db.orders",
        "MSCK REPAIR TABLE db.orders",
        "ALTER TABLE db.orders PARTITION (day = 2, area = 'e f') RENAME TO PARTITION (day = 3, area = 'g')",
        "TRUNCATE TABLE db.orders PARTITION (area = 'a/b')");

    job.assertMirrors(
        "db.orders",
        "ALTER TABLE db.orders ADD PARTITION (area = 'out', day = 05) LOCATION '"
            + outside
            + "/first'",
        "ALTER TABLE db.orders PARTITION (day = 5, area = 'out') SET LOCATION '"
            + outside
            + "/second'",
        "INSERT INTO db.orders VALUES (6, 'f', 'w', 1.5, 5, 'out')");
    assertThat(judged(job, "orders")).hasSize(5);

    job.assertMirrors("db.orders", "ALTER TABLE db.orders DROP PARTITION (day = 5)");
  }

  private void writeThroughHive(ListeningJob job) {
    String loaded = Workspace.newPath("loaded").toString();
    job.session()
        .run(spark -> spark.sql("SELECT 5 AS id, 'loaded' AS name").write().parquet(loaded));
    job.assertMirrors(
        "db.serde",
        "CREATE TABLE db.serde STORED AS PARQUET PARTITIONED BY (Part) AS SELECT 1 AS Id, 'a' AS name, 'p' AS Part",
        "INSERT INTO db.serde VALUES (2, 'b', 'q')");
    job.session()
        .with(
            "spark.sql.hive.convertMetastoreParquet",
            "false",
            () -> {
              job.assertMirrors(
                  "db.serde",
                  "INSERT INTO db.serde VALUES (3, 'c', 'q'), (4, 'd', 'r=s')",
                  "INSERT OVERWRITE TABLE db.serde PARTITION (part = 'p') VALUES (6, 'e')",
                  "LOAD DATA INPATH '" + loaded + "' INTO TABLE db.serde PARTITION (part = 't')");
              job.assertMirrors(
                  "db.flat",
                  "CREATE TABLE db.flat STORED AS PARQUET AS SELECT 1 AS id",
                  "INSERT OVERWRITE TABLE db.flat VALUES (2), (3)");
            });
    assertThat(judged(job, "serde")).hasSize(5);
    assertThat(judged(job, "flat")).containsExactly("id=2", "id=3");
  }

  /** No statement waits for the sync of the one before, so each deletes a folder that is in use. */
  private void replaceWholeTables(ListeningJob job) {
    job.session()
        .run(
            spark -> {
              for (int i = 1; i <= 4; i++) {
                spark.range(0, i, 1, 1).write().mode("overwrite").saveAsTable("db.whole");
                spark.sql("INSERT OVERWRITE db.whole VALUES (1)");
                spark.sql("INSERT OVERWRITE db.whole VALUES (2)");
                spark.sql("TRUNCATE TABLE db.whole");
              }
            });
    job.assertMirrors("db.whole", "INSERT INTO db.whole VALUES (7)");
    job.assertMirrors("db.renamed", "ALTER TABLE db.whole RENAME TO db.renamed");
    assertThat(judged(job, "renamed")).containsExactly("id=7");
    job.session().sql("DROP TABLE db.renamed");
    job.flush();
    assertThat(lake.resolve("db.db").toFile().list()).doesNotContain("whole", "renamed");
  }

  private void runCommands(ListeningJob job, SparkLine line) {
    Session session = job.session();
    assertThat(session.sql("CALL xtable.sync('db.*')"))
        .hasSize(9)
        .allMatch(row -> row.contains("UP_TO_DATE"));
    assertThat(session.sql("CALL xtable.status('db.orders')"))
        .hasSize(3)
        .allMatch(row -> row.contains("CURRENT"));
    assertThat(session.sql("CALL xtable.verify('db.orders')"))
        .hasSize(3)
        .allMatch(row -> row.contains("EQUAL"));
    assertThat(session.sql("CALL xtable.doctor('db.orders')"))
        .isNotEmpty()
        .noneMatch(row -> row.contains("ERROR"));
    if (line.has("delta")) {
      session.with(
          "spark.sql.caseSensitive",
          "true",
          () ->
              assertThat(
                      session.sql(
                          "CALL xtable.verify(table => 'db.orders', targets => 'DELTA', rows => true)"))
                  .singleElement()
                  .asString()
                  .contains("EQUAL"));
    }
    assertThat(session.sql("CALL xtable.remove('db.flat')"))
        .hasSize(3)
        .allMatch(row -> row.contains("REMOVED"));
    assertThat(session.sql("CALL xtable.plan('db.flat')"))
        .hasSize(3)
        .noneMatch(row -> row.contains("HELD"));
    assertThat(session.sql("SELECT sum(id) FROM db.flat")).containsExactly("5");
    assertThatThrownBy(() -> session.sql("CALL xtable.sync('db.text')"))
        .hasMessageContaining("does not define it as a Parquet table");
  }

  private void keepDeltaApart(ListeningJob job) {
    String folder = folderOf("serde");
    job.session().sql("CREATE TABLE db.native USING delta AS SELECT 1 AS id");
    job.flush();
    assertThat(Path.of(folderOf("native"), "_iceberg")).doesNotExist();
    assertThat(job.session().sql("SELECT count(*) FROM parquet.`" + folder + "`"))
        .containsExactly("5");
    assertThatThrownBy(() -> job.session().sql("DELETE FROM delta.`" + folder + "`"))
        .hasMessageContaining("read-only");
  }

  private void runCommandLine(SparkLine line, Contents expected) {
    try (ForkedJvm sync =
        ITCommandLine.run(
            withHive(SparkLaunch.on(line)), "--table", "db.serde", "--mode", "FULL")) {
      assertThat(sync.awaitSuccess()).contains("spark_catalog.db.serde");
    }
    ParquetJudge.assertMirrored(expected, folderOf("serde"), Format.DELTA);
    // Its folder alone does not tell which partitions the table has.
    try (ForkedJvm sync =
        ITCommandLine.run(SparkLaunch.on(line), "--basepath", folderOf("serde"))) {
      assertThat(sync.awaitExit()).isEqualTo(3);
    }
  }
}
