package org.apache.xtable.it.matrix;

import static java.util.stream.Collectors.joining;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.apache.xtable.it.harness.SparkLine.SPARK_4_0;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.Test;

/** The command line and the Java API on a real Spark that came after the bundle's release. */
@Rotating
class ITNewerSpark {
  private static final SparkLine SPARK_4_1 = SparkLine.of("4.1_2.13");
  private static final SparkLine SPARK_4_2 = SparkLine.of("4.2_2.13");
  private static final SparkLine SPARK_4_3 = SparkLine.of("4.3_2.13");

  /** Has the bundle of {@code newest}, as it would be in a release that knows no later line. */
  private static SparkLaunch launch(SparkLine running, SparkLine newest) throws IOException {
    Path classes = Workspace.newFolder("older-release");
    Path folder = Files.createDirectories(classes.resolve("org/apache/xtable/spark/compatibility"));
    String lines =
        SparkLine.all().stream()
            .filter(line -> newest.isAtLeast(line.spark()))
            .map(SparkLine::toString)
            .collect(joining(" "));
    Files.writeString(
        folder.resolve("release.properties"),
        "group=org.example\nversion=" + Build.version() + "\nlines=" + lines);
    return LiveSpark.tuned(SparkLaunch.on(running))
        .classpathFirst(List.of(classes))
        .jars(List.of(newest.bundle()))
        .conf("spark.xtable.targets", "ICEBERG");
  }

  @Test
  void theCommandLineSyncsAndDoctorWarns() throws IOException {
    Orders orders = new Orders(DELTA, List.of(ICEBERG));
    LiveSpark.shared(SPARK_4_0).session(DELTA).sql(orders.lifeCycle());
    String path = orders.path().toString();

    assertThat(commandLine("--basepath", path)).contains("SYNCED");
    assertThat(commandLine("--basepath", path, "--doctor"))
        .containsPattern("WARNING.*Spark 4.3 with Scala 2.13, which is newer");
    orders.assertMirrored(LiveSpark.shared(SPARK_4_0), Orders.ROWS_LEFT);
  }

  @Test
  void theJavaApiFindsNamesWhileTheOlderAdapterLinks() throws IOException {
    Orders orders = new Orders(DELTA, List.of(ICEBERG));
    try (LiveSpark job = LiveSpark.start(launch(SPARK_4_3, SPARK_4_2).writing(DELTA))) {
      job.session().sql(orders.create(), orders.insert("(1, 24.50, 'Lima')"));

      assertThat(sync(job, orders.name())).singleElement().asString().contains("SYNCED");
      assertThat(sync(job, "default.ord*")).singleElement().asString().contains("UP_TO_DATE");
    }
    orders.assertMirrored(LiveSpark.shared(SPARK_4_0), 1);
  }

  /** Spark 4.2 made an interface of a class that a lookup calls. */
  @Test
  void onceItDoesNotANameIsRefusedAndThePathWorks() throws IOException {
    Orders orders = new Orders(DELTA, List.of(ICEBERG));
    try (LiveSpark job = LiveSpark.start(launch(SPARK_4_2, SPARK_4_1).writing(DELTA))) {
      job.session().sql(orders.create(), orders.insert("(1, 24.50, 'Lima')"));

      assertThat(sync(job, orders.name()))
          .singleElement()
          .asString()
          .contains(
              "FAILED", "give each table by its path", "org.example:xtable-spark4.2-runtime_2.13");
      assertThat(sync(job, orders.path().toString())).singleElement().asString().contains("SYNCED");
    }
    orders.assertMirrored(LiveSpark.shared(SPARK_4_0), 1);
  }

  private static String commandLine(String... flags) throws IOException {
    return launch(SPARK_4_3, SPARK_4_1)
        .submit(SPARK_4_1.bundle(), "org.apache.xtable.spark.XTableSparkSync", flags)
        .awaitSuccess();
  }

  private static List<String> sync(LiveSpark job, String tables) {
    return job.session()
        .call(
            spark -> {
              Object chosen =
                  Class.forName("org.apache.xtable.spark.XTable")
                      .getMethod("tables", SparkSession.class, String.class)
                      .invoke(null, spark, tables);
              Dataset<?> rows = (Dataset<?>) chosen.getClass().getMethod("sync").invoke(chosen);
              return rows.toDF().collectAsList().stream().map(Row::toString).toList();
            });
  }
}
