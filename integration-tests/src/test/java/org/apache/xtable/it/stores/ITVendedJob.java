package org.apache.xtable.it.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.stores.LoopbackServer.Request;
import org.apache.xtable.it.stores.LoopbackServer.Response;
import org.junit.jupiter.api.Test;

/**
 * A job on S3Proxy that has no key in its Hadoop settings. Its own writes get one as an option, as
 * they do from Unity's connector and Iceberg's REST client. A stub stands in for both catalogs.
 */
@Rotating
class ITVendedJob {
  private static final SparkLine LINE = SparkLine.SPARK_3_5;
  private static final String TOKEN = "vended-session";
  private static final String REFUSAL = "XTable refused this command";
  private static final String DELTA_TABLE = "lake/orders";
  private static final String ICEBERG_TABLE = "lake/sales/events";

  @Test
  void theListenerAndItsExecutorsSyncWithWhatEachCatalogVends() throws IOException {
    try (S3Gateway s3 = new S3Gateway();
        LoopbackServer catalogs = new LoopbackServer(request -> answer(request, s3))) {
      SparkLaunch launch = launch(s3, "http://" + catalogs.address());
      Path events = Files.createDirectory(launch.folder().resolve("events"));
      String log;
      try (LiveSpark job = LiveSpark.start(launch.conf("spark.eventLog.dir", events.toString()))) {
        Session session = job.session();
        append(session, DELTA_TABLE);
        job.jvm()
            .await("the sync", () -> job.jvm().output().contains("Synced uc.main.sales.orders"));
        session.sql(
            "CREATE TABLE own.sales.events USING iceberg AS SELECT id FROM range(0, 4, 1, 4)");

        assertThat(session.sql("CALL xtable.sync('rest.sales.events', 'DELTA')"))
            .singleElement()
            .asString()
            .startsWith("DELTA|SYNCED");
        assertThat(session.sql("CALL xtable.doctor('uc.main.sales.orders')"))
            .anyMatch(row -> row.contains("OK|Syncs use the credentials that the catalog vends"));
        assertThat(s3.calls("/" + DELTA_TABLE + "/_iceberg/.*"))
            .isNotEmpty()
            .allMatch(call -> TOKEN.equals(call.headers().get("X-Amz-Security-Token")));

        assertRowsAreVerified(session);
        assertMirrorsAreGuarded(session);

        session.run(
            spark -> {
              spark.conf().set("fs.s3a.access.key", S3Proxy.ACCESS_KEY);
              spark.conf().set("fs.s3a.secret.key", S3Proxy.SECRET_KEY);
            });
        assertThat(ids(session, "iceberg", DELTA_TABLE)).containsExactly(0L, 1L, 2L);
        assertThat(ids(session, "delta", ICEBERG_TABLE)).containsExactly(0L, 1L, 2L, 3L);
        log = job.finish();
      }
      assertThat(log).doesNotContain(TOKEN, "Executors failed on", "XTable could not");
      try (Stream<Path> files = Files.list(events)) {
        assertThat(Files.readString(files.findFirst().orElseThrow()))
            .contains("XTable: read the footers of events")
            .doesNotContain(TOKEN)
            .doesNotContainPattern("xtable.vended.token\":\"[^*]");
      }
      assertCommandLineSyncs(s3, "http://" + catalogs.address());
    }
  }

  private static void assertRowsAreVerified(Session session) {
    String verify = "CALL xtable.verify(table => 'uc.main.sales.orders', rows => true, targets => ";
    assertThat(session.sql(verify + "'ICEBERG')")).singleElement().asString().contains("|EQUAL");
    assertThatThrownBy(() -> session.sql(verify + "'HUDI')"))
        .hasMessageContainingAll("UNVERIFIED", "cannot use vended credentials");
    assertThat(
            session.sql(
                "CALL xtable.verify(table => 'rest.sales.events', targets => 'DELTA', rows => true)"))
        .singleElement()
        .asString()
        .contains("|EQUAL");
  }

  /**
   * By path, and through an entry that has the key among its storage's options, as Unity's have.
   */
  private static void assertMirrorsAreGuarded(Session session) {
    assertThatThrownBy(() -> append(session, ICEBERG_TABLE)).hasMessageContaining(REFUSAL);
    assertThatThrownBy(
            () ->
                session.run(
                    spark ->
                        withKey(spark.range(3).write())
                            .option("path", "s3a://" + ICEBERG_TABLE)
                            .mode("overwrite")
                            .saveAsTable("replaced")))
        .hasMessageContaining(REFUSAL);

    session.run(
        spark -> {
          spark.conf().set("fs.s3a.access.key", S3Proxy.ACCESS_KEY);
          spark.conf().set("fs.s3a.secret.key", S3Proxy.SECRET_KEY);
          spark.sql("CREATE TABLE entry USING delta LOCATION 's3a://" + ICEBERG_TABLE + "'");
          spark.conf().unset("fs.s3a.access.key");
          spark.conf().unset("fs.s3a.secret.key");
          ExternalCatalog catalog = spark.sharedState().externalCatalog();
          CatalogTable entry = catalog.getTable("default", "entry");
          CatalogStorageFormat storage = entry.storage();
          catalog.alterTable(
              entry.withNewStorage(
                  storage.locationUri(),
                  storage.inputFormat(),
                  storage.outputFormat(),
                  storage.compressed(),
                  storage.serde(),
                  storage
                      .properties()
                      .updated("fs.s3a.access.key", S3Proxy.ACCESS_KEY)
                      .updated("fs.s3a.secret.key", S3Proxy.SECRET_KEY)));
        });
    for (String statement : List.of("INSERT INTO entry VALUES (9)", "DELETE FROM entry")) {
      assertThatThrownBy(() -> session.sql(statement)).as(statement).hasMessageContaining(REFUSAL);
    }
  }

  private static void append(Session session, String table) {
    session.run(spark -> withKey(spark.range(3).write()).mode("append").save("s3a://" + table));
  }

  private static DataFrameWriter<Long> withKey(DataFrameWriter<Long> writer) {
    return writer
        .format("delta")
        .option("fs.s3a.access.key", S3Proxy.ACCESS_KEY)
        .option("fs.s3a.secret.key", S3Proxy.SECRET_KEY);
  }

  private static void assertCommandLineSyncs(S3Gateway s3, String catalog) throws IOException {
    SparkLaunch launch =
        s3.client(LINE)
            .part("s3")
            .part("iceberg")
            .conf("spark.hadoop.fs.s3a.access.key", "")
            .conf("spark.hadoop.fs.s3a.secret.key", "");
    Path definition =
        Files.write(
            launch.folder().resolve("catalog.yaml"),
            List.of(
                "catalogName: lake",
                "catalogImpl: org.apache.iceberg.rest.RESTCatalog",
                "catalogOptions:",
                "  uri: " + catalog));

    String output =
        launch
            .submit(
                LINE.bundle(),
                "org.apache.xtable.spark.XTableSparkSync",
                "--icebergCatalogConfig",
                definition.toString(),
                "--table",
                "sales.events",
                "--targets",
                "HUDI")
            .awaitSuccess();

    assertThat(output).contains("SYNCED").doesNotContain(TOKEN);
  }

  private static List<Long> ids(Session session, String format, String table) {
    return session.call(
        spark ->
            spark.read().format(format).load("s3a://" + table).collectAsList().stream()
                .map(row -> row.getLong(0))
                .sorted()
                .toList());
  }

  private static SparkLaunch launch(S3Gateway s3, String catalogs) {
    String executorJars =
        String.join(
            File.pathSeparator,
            Stream.of("s3", "delta", "iceberg").map(part -> LINE.folder(part) + "/*").toList());
    return s3.client(LINE)
        .part("s3")
        .writing(Format.DELTA)
        .writing(Format.ICEBERG)
        .part("hudi")
        .withBundle()
        .extension("org.apache.xtable.spark.XTableExtensions")
        .conf("spark.master", "local-cluster[1,1,1024]")
        .conf("spark.executor.extraClassPath", executorJars)
        .conf("spark.executor.extraJavaOptions", String.join(" ", SparkLaunch.defaultJvmOptions()))
        .conf("spark.eventLog.enabled", "true")
        .conf("spark.hadoop.fs.s3a.access.key", "")
        .conf("spark.hadoop.fs.s3a.secret.key", "")
        // Otherwise the file system of a write, with its key, would serve the syncs too.
        .conf("spark.hadoop.fs.s3a.impl.disable.cache", "true")
        .conf("spark.sql.catalog.own", "org.apache.iceberg.spark.SparkCatalog")
        .conf("spark.sql.catalog.own.type", "hadoop")
        .conf("spark.sql.catalog.own.warehouse", "s3a://lake/")
        .conf("spark.sql.catalog.own.hadoop.fs.s3a.access.key", S3Proxy.ACCESS_KEY)
        .conf("spark.sql.catalog.own.hadoop.fs.s3a.secret.key", S3Proxy.SECRET_KEY)
        .conf("spark.xtable.catalog.uc.type", "unity")
        .conf("spark.xtable.catalog.uc.uri", catalogs)
        .conf("spark.xtable.catalog.rest.type", "rest")
        .conf("spark.xtable.catalog.rest.uri", catalogs)
        .conf("spark.xtable.tables", "uc.main.sales.orders")
        .conf("spark.xtable.targets", "ICEBERG,HUDI")
        .conf("spark.xtable.sync.driverFooters", "1");
  }

  private static Response answer(Request request, S3Gateway s3)
      throws IOException, InterruptedException {
    String path = request.uri().getPath();
    if (path.endsWith("/tables/main.sales.orders")) {
      return Response.json(
          200,
          Map.of(
              "table_id", "1",
              "data_source_format", "DELTA",
              "storage_location", "s3://" + DELTA_TABLE));
    }
    if (path.endsWith("/temporary-table-credentials")) {
      Map<String, String> keys =
          Map.of(
              "access_key_id", S3Proxy.ACCESS_KEY,
              "secret_access_key", S3Proxy.SECRET_KEY,
              "session_token", TOKEN);
      return Response.json(200, Map.of("aws_temp_credentials", keys));
    }
    if (path.endsWith("/namespaces/sales/tables/events")) {
      Map<String, String> keys =
          Map.of(
              "s3.access-key-id", S3Proxy.ACCESS_KEY,
              "s3.secret-access-key", S3Proxy.SECRET_KEY,
              "s3.session-token", TOKEN);
      return Response.json(
          200,
          Map.of(
              "metadata-location",
              "s3://" + ICEBERG_TABLE + "/metadata/v1.metadata.json",
              "metadata",
              LoopbackServer.JSON.readTree(s3.read(ICEBERG_TABLE + "/metadata/v1.metadata.json")),
              "config",
              keys));
    }
    return path.equals("/v1/config") ? Response.json(200, Map.of()) : Response.of(404);
  }
}
