package org.apache.xtable.it.listener;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** An Iceberg source in a catalog is read at the metadata file that the catalog names. */
class ITIcebergCatalogs {
  private static final SparkLine LINE = SparkLine.SPARK_3_5;

  private final Path warehouse = Workspace.newFolder("warehouse");

  private static List<String> mirroredIds(Path table) {
    return new Judge(LiveSpark.shared(LINE)).contents(Read.of(Format.DELTA, table)).rows();
  }

  /** What a commit leaves when it fails after writing its metadata: a file that looks newest. */
  private static void leaveAFailedCommit(Path table) throws IOException {
    try (Stream<Path> files = Files.list(table.resolve("metadata"))) {
      Path first =
          files
              .filter(file -> file.getFileName().toString().startsWith("00000-"))
              .findFirst()
              .orElseThrow();
      Files.copy(first, first.resolveSibling("00099-" + new UUID(1, 2) + ".metadata.json"));
    }
  }

  private void runJob(SparkLaunch launch, String name, Path table) throws IOException {
    try (ListeningJob job =
        new ListeningJob(
            launch
                .conf("spark.xtable.tables", name)
                .conf("spark.xtable.targets", "DELTA")
                .classpathLast(List.of(Workspace.classFolder(VanishingFileSystem.class)))
                .conf(FaultyFileSystem.SETTING, VanishingFileSystem.class.getName()))) {
      job.session().sql("CREATE DATABASE " + name.substring(0, name.lastIndexOf('.')));
      job.assertMirrors(name, "CREATE TABLE " + name + " USING iceberg AS SELECT 1 AS id");
      leaveAFailedCommit(table);
      // Another session has its own cached copy of the table, which leaves the first one's stale.
      job.assertMirrors(
          name,
          "a second session's insert",
          spark -> spark.newSession().sql("INSERT INTO " + name + " VALUES (2)"));
      job.set("sync.async", "true");
      job.set("sync.debounce", "1h");
      job.set("sync.maxDelay", "1h");
      job.session().sql("INSERT INTO " + name + " VALUES (3)");
      assertThat(job.spark().finish())
          .contains(VanishingFileSystem.NOTICE)
          .doesNotContain("ERROR XTable");
    }
    assertThat(mirroredIds(table)).containsExactly("id=1", "id=2", "id=3");
  }

  @Test
  void aJdbcCatalogFromAJobAndFromTheCommandLine() throws IOException {
    String uri = "jdbc:sqlite:" + warehouse.resolve("catalog.db") + "?busy_timeout=60000";
    UnaryOperator<SparkLaunch> inCatalog =
        launch ->
            launch
                .part("sqlite")
                .conf("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
                .conf("spark.sql.catalog.lake.type", "jdbc")
                .conf("spark.sql.catalog.lake.uri", uri)
                .conf("spark.sql.catalog.lake.warehouse", warehouse.toString());
    Path table = warehouse.resolve("db/t");
    runJob(inCatalog.apply(ListeningJob.listening(LINE, Format.ICEBERG)), "lake.db.t", table);

    try (ForkedJvm remove =
        ITCommandLine.run(
            inCatalog.apply(SparkLaunch.on(LINE).part("iceberg")),
            "--table",
            "lake.db.t",
            "--targets",
            "DELTA",
            "--remove")) {
      assertThat(remove.awaitSuccess()).contains("REMOVED");
    }
    assertThat(table.resolve("_delta_log")).doesNotExist();

    String catalog =
        "{catalogName: lake, catalogImpl: org.apache.iceberg.jdbc.JdbcCatalog, catalogOptions: {uri: '%s', warehouse: '%s'}}"
            .formatted(uri, warehouse);
    String file = Files.writeString(warehouse.resolve("catalog.yaml"), catalog).toString();
    try (ForkedJvm sync =
        ITCommandLine.run(
            SparkLaunch.on(LINE).part("sqlite").jars(LINE.jars("iceberg")),
            "--basepath",
            table.toString(),
            "--namespace",
            "db",
            "--targets",
            "DELTA",
            "-i",
            file)) {
      assertThat(sync.awaitSuccess()).contains("SYNCED");
    }
    // The reader has cached the log that was removed.
    LiveSpark.shared(LINE)
        .session(Format.DELTA)
        .run(
            spark ->
                Class.forName("org.apache.spark.sql.delta.DeltaLog")
                    .getMethod("clearCache")
                    .invoke(null));
    assertThat(mirroredIds(table)).containsExactly("id=1", "id=2", "id=3");
  }

  @Test
  @EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
  void aHiveMetastoreAsTheSessionCatalog() throws IOException {
    SparkLaunch launch =
        ListeningJob.listening(LINE, Format.ICEBERG)
            .conf("spark.sql.catalogImplementation", "hive")
            .conf("spark.sql.warehouse.dir", warehouse.toString())
            .conf("spark.sql.catalog.spark_catalog", "org.apache.iceberg.spark.SparkSessionCatalog")
            .conf("spark.sql.catalog.spark_catalog.type", "hive")
            .conf("spark.hadoop.datanucleus.schema.autoCreateAll", "true")
            .conf("spark.hadoop.hive.metastore.schema.verification", "false")
            .conf("spark.hadoop.iceberg.engine.hive.lock-enabled", "false");

    runJob(launch, "db.t", warehouse.resolve("db.db/t"));
  }
}
