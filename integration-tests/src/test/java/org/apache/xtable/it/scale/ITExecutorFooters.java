package org.apache.xtable.it.scale;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * A first sync that needs many footers has executors in other JVMs read them. The task is engine
 * code, so each executor has to load the engine from the bundle.
 */
class ITExecutorFooters {
  private static final SparkLine LINE = SparkLine.SPARK_3_5;
  private static final int FILES = 30;

  private static String table;
  private static List<String> byDriver;

  @BeforeAll
  static void writeATableWithoutStatistics() {
    String path = Workspace.newPath("no_statistics").toString();
    LiveSpark spark = LiveSpark.shared(LINE);
    spark
        .session(DELTA)
        .with(
            "spark.databricks.delta.stats.collect",
            "false",
            () ->
                spark
                    .session(DELTA)
                    .run(
                        session ->
                            session
                                .range(0, 300, 1, FILES)
                                .selectExpr("id", "string(id) AS name")
                                .write()
                                .format("delta")
                                .save(path)));
    new BundleSync(spark, path, List.of(ICEBERG), settings -> settings).run();
    table = path;
    byDriver = entries(path);
    assertThat(byDriver).hasSize(FILES);
  }

  @Test
  void callSpreadsThemOverExecutors() throws IOException {
    String mirror = Workspace.newPath("by_call").toString();
    SparkLaunch launch =
        cluster()
            .withBundle()
            .extension("org.apache.xtable.spark.XTableExtensions")
            .conf("spark.xtable.tables", "orders")
            .conf("spark.xtable.orders.basePath", table)
            .conf("spark.xtable.orders.dataPath", mirror)
            .conf("spark.xtable.orders.targets", "ICEBERG");
    try (LiveSpark job = LiveSpark.start(launch)) {
      job.session().sql("CALL xtable.sync('orders')");
      assertMadeByExecutors(launch, job.finish(), mirror);
    }
  }

  @Test
  void theCommandLineSpreadsThemOverExecutors() throws IOException {
    String mirror = Workspace.newPath("by_command_line").toString();
    SparkLaunch launch = cluster();
    String output =
        launch
            .submit(
                LINE.bundle(),
                "org.apache.xtable.spark.XTableSparkSync",
                "--basepath",
                table,
                "--datapath",
                mirror,
                "--targets",
                "ICEBERG")
            .awaitSuccess();
    assertMadeByExecutors(launch, output, mirror);
  }

  private static SparkLaunch cluster() throws IOException {
    SparkLaunch launch = SparkLaunch.on(LINE);
    return launch
        .conf("spark.master", "local-cluster[2,1,1024]")
        .conf("spark.executor.extraJavaOptions", String.join(" ", SparkLaunch.defaultJvmOptions()))
        .conf("spark.eventLog.enabled", "true")
        .conf(
            "spark.eventLog.dir",
            Files.createDirectory(launch.folder().resolve("events")).toString())
        .conf("spark.xtable.sync.driverFooters", "5");
  }

  private static void assertMadeByExecutors(SparkLaunch launch, String output, String mirror)
      throws IOException {
    assertThat(output).doesNotContain("Executors failed on");
    assertThat(entries(mirror)).isEqualTo(byDriver);
    try (Stream<Path> logs = Files.list(launch.folder().resolve("events"))) {
      List<String> events =
          Files.readAllLines(
              logs.filter(log -> log.getFileName().toString().startsWith("app-"))
                  .findFirst()
                  .orElseThrow());
      assertThat(events)
          .anyMatch(
              event -> event.contains("SparkListenerJobStart") && event.contains("SparkCluster"));
      // The bytes that came back show that the executors read the footers.
      long resultBytes =
          events.stream()
              .filter(
                  event ->
                      event.contains("SparkListenerTaskEnd")
                          && event.matches(".*\"Executor ID\":\"\\d+\".*"))
              .flatMap(event -> Pattern.compile("\"Result Size\":(\\d+)").matcher(event).results())
              .mapToLong(size -> Long.parseLong(size.group(1)))
              .sum();
      assertThat(resultBytes).isGreaterThan(400L * (FILES - 5));
    }
  }

  private static List<String> entries(String mirror) {
    return LiveSpark.shared(LINE)
        .session(ICEBERG)
        .call(
            session ->
                session
                    .read()
                    .format("iceberg")
                    .load(mirror + "#files")
                    .select("file_path", "record_count", "file_size_in_bytes", "readable_metrics")
                    .toJSON()
                    .collectAsList()
                    .stream()
                    .sorted()
                    .toList());
  }
}
