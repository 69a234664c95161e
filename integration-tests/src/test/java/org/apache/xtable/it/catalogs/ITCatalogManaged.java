package org.apache.xtable.it.catalogs;

import static org.assertj.core.api.Assertions.assertThat;

import io.unitycatalog.spark.UCSingleCatalog;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Delta commits through the open-source Unity server, and never gets to publish those commits. */
@EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
class ITCatalogManaged {
  private static final SparkLine LINE = SparkLine.of("4.1_2.13");
  private static final String ORDERS = "main.sales.orders";

  @Test
  void theMirrorHasTheRatifiedCommitsAfterACallAndAtExit() {
    try (CatalogServers servers = new CatalogServers(List.of("unity"))) {
      servers.createSchemaInUnity("sales");
      try (LiveSpark job = LiveSpark.start(job(servers.uri("unity")))) {
        Session spark = job.session();
        spark.sql(
            "CREATE TABLE "
                + ORDERS
                + " (id BIGINT, note STRING, region STRING) USING delta PARTITIONED BY (region)",
            "INSERT INTO "
                + ORDERS
                + " SELECT id, 'n' || id, IF(id < 4, 'eu', 'us') FROM range(1, 7, 1, 1)");
        Path folder = Path.of(URI.create(servers.locationInUnity("sales", "orders")));
        assertThat(spark.sql("CALL xtable.sync('" + folder + "', 'ICEBERG')"))
            .singleElement()
            .asString()
            .contains("SYNCED");

        spark.sql("DELETE FROM " + ORDERS + " WHERE id = 2");
        assertThat(spark.sql("CALL xtable.status('" + ORDERS + "')"))
            .singleElement()
            .asString()
            .contains("BEHIND");
        spark.sql("CALL xtable.sync('" + ORDERS + "')");
        Contents source =
            job.call(sessions -> new Contents(Format.DELTA, sessions.main().table(ORDERS)));
        assertThat(source.rows()).hasSize(5);
        new Judge(job).assertExact(source, Read.of(Format.ICEBERG, folder));

        spark.sql("UPDATE " + ORDERS + " SET note = 'late' WHERE id = 5");
        assertThat(job.jvm().output()).doesNotContain("at source version 3");
        assertThat(job.finish())
            .contains("Synced " + ORDERS + " to ICEBERG at source version 3")
            .doesNotContain("may be behind", " ERROR XTable");
        assertThat(folder.resolve("_delta_log/%020d.json".formatted(1))).doesNotExist();
      }
    }
  }

  private static SparkLaunch job(String unity) {
    return LiveSpark.tuned(SparkLaunch.on(LINE).writing(Format.DELTA).part("iceberg").withBundle())
        .classpathLast(
            List.of(Workspace.classFolder(UCSingleCatalog.class, UnpublishingFileSystem.class)))
        .extension("org.apache.xtable.spark.XTableExtensions")
        .conf("spark.sql.catalog.main", UCSingleCatalog.class.getName())
        .conf("spark.sql.catalog.main.uri", unity)
        .conf("spark.sql.catalog.main.token", "made-up-token")
        .conf("spark.hadoop.fs.file.impl", UnpublishingFileSystem.class.getName())
        .conf("spark.delta.logStore.file.impl", "io.delta.storage.LocalLogStore")
        .conf("spark.xtable.tables", ORDERS)
        .conf("spark.xtable.targets", "ICEBERG")
        .conf("spark.xtable.sync.async", "true")
        .conf("spark.xtable.sync.debounce", "1h")
        .conf("spark.xtable.sync.maxDelay", "1h");
  }
}
