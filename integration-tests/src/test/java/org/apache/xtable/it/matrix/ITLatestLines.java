package org.apache.xtable.it.matrix;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.apache.xtable.it.harness.SparkLine.SPARK_4_0;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The bundle for every line, on the lines that some formats have no release for yet. Spark 4.0
 * writes and reads those formats in their place.
 */
@ParameterizedClass(name = "Spark {0}")
@MethodSource("lines")
@Rotating
class ITLatestLines {
  private static LiveSpark job;
  private static Path warehouse;

  ITLatestLines(SparkLine unused) {}

  static List<SparkLine> lines() {
    List<SparkLine> chosen =
        System.getProperty("xtable.lines") == null ? SparkLine.all() : SparkLine.full();
    return chosen.stream().filter(line -> !line.has("hudi")).toList();
  }

  @BeforeParameterizedClassInvocation
  static void startJob(SparkLine line) {
    warehouse = Workspace.newFolder("warehouse");
    job =
        LiveSpark.start(
            LiveSpark.tuned(SparkLaunch.on(line).writing(DELTA))
                .jars(List.of(Build.bundle("xtable-spark-runtime_" + line.scala())))
                .extension("org.apache.xtable.spark.XTableExtensions")
                .conf("spark.ui.enabled", "true")
                .conf("spark.ui.port", "0")
                .conf("spark.xtable.tables", warehouse + "/*")
                .conf("spark.xtable.targets", "HUDI,ICEBERG,DELTA"));
  }

  @AfterParameterizedClassInvocation
  static void endJob() {
    try (LiveSpark ending = job) {
      assertThat(new JobLog(ending.finish()).errors()).isEmpty();
    }
  }

  /** These are the statements on which a Delta that was built for another Spark fails to link. */
  @Test
  void aDeltaSourceIsConvertedAlteredAndCheckpointed() {
    Orders orders = new Orders(DELTA, DELTA.others(), warehouse.resolve("converted"));
    Path plain = Workspace.newPath("plain");
    String table = "delta.`" + orders.path() + "`";
    job.session()
        .sql(
            "CREATE TABLE plain USING parquet LOCATION '" + plain + "' AS SELECT 1 AS id",
            "CONVERT TO DELTA parquet.`" + plain + "`",
            "CREATE TABLE " + table + " USING delta AS SELECT * FROM delta.`" + plain + "`",
            "ALTER TABLE " + table + " SET TBLPROPERTIES ('delta.checkpointInterval' = '3')",
            "ALTER TABLE " + table + " ADD COLUMNS (tags ARRAY<STRING>)",
            "INSERT INTO " + table + " VALUES (2, array('a', NULL)), (3, NULL)",
            "DELETE FROM " + table + " WHERE id = 1");

    job.jvm().awaitOutput("converted to ICEBERG at source version 4");
    job.jvm().awaitOutput("converted to HUDI at source version 4");
    assertThat(orders.path().resolve("_delta_log")).isDirectoryContaining("glob:**3.checkpoint*");
    orders.assertMirrored(LiveSpark.shared(SPARK_4_0), 2);
    assertThat(job.session().call(ITLatestLines::tab))
        .startsWith("<!DOCTYPE html>")
        .containsSubsequence("converted", "UP TO DATE", "Recent Syncs");
  }

  @Test
  void aDeltaMirrorIsMadeByCallReadAndGuarded() {
    Orders orders = Orders.cheapest();
    LiveSpark writer = LiveSpark.shared(SPARK_4_0);
    writer.session(ICEBERG).sql(orders.lifeCycle());
    String path = orders.path().toString();

    job.session().sql("CALL xtable.sync('" + path + "', 'DELTA')");

    assertThatThrownBy(() -> job.session().sql("DELETE FROM delta.`" + path + "`"))
        .hasMessageContaining("XTable refused this command");
    new Judge(job)
        .assertExact(new Judge(writer).contents(Read.of(ICEBERG, path)), Read.of(DELTA, path));
  }

  /** A default method that is not passed on compiles, and then parses less than Spark would. */
  @Test
  void ourParserOverridesEveryMethod() {
    assertThat(job.session().call(ITLatestLines::inheritedParserMethods)).isEmpty();
  }

  private static List<String> inheritedParserMethods(SparkSession spark)
      throws NoSuchMethodException {
    Class<?> ours = spark.sessionState().sqlParser().getClass();
    List<String> inherited = new ArrayList<>();
    for (Method method : ParserInterface.class.getMethods()) {
      if (!Modifier.isStatic(method.getModifiers())) {
        Method chosen = ours.getMethod(method.getName(), method.getParameterTypes());
        if (!chosen.getDeclaringClass().getName().startsWith("org.apache.xtable.")) {
          inherited.add(chosen.toString());
        }
      }
    }
    return inherited;
  }

  private static String tab(SparkSession spark) throws Exception {
    int port = URI.create(spark.sparkContext().uiWebUrl().get()).getPort();
    try (InputStream page =
        URI.create("http://127.0.0.1:" + port + "/xtable/").toURL().openStream()) {
      return new String(page.readAllBytes(), StandardCharsets.UTF_8);
    }
  }
}
