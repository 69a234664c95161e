package org.apache.xtable.it.matrix;

import static org.junit.jupiter.api.Assertions.assertAll;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A job with one format's jars and a bundle leaves mirrors that the line reads. */
class ITSparkLines {
  private static final List<String> OLDER_HUDI = List.of("hudi-0.15", "hudi-1.0");

  /**
   * If set, runs the jobs of any line whose description contains a match of this regular
   * expression.
   */
  private static final Pattern CHOSEN = Pattern.compile(System.getProperty("xtable.jobs", ""));

  record Job(SparkLine line, Format source, String part, Path bundle) {
    @Override
    public String toString() {
      return line + " " + part + " " + bundle.getFileName();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("jobs")
  void mirrorsTheSource(Job job) {
    SparkLine line = job.line();
    Orders orders = Orders.on(line, job.source());
    SparkLaunch launch =
        LiveSpark.tuned(SparkLaunch.on(line))
            // Hudi 0.15 cannot read without it.
            .conf("spark.sql.codegen.wholeStage", "true")
            .part(job.part())
            .configuredFor(job.source())
            .jars(List.of(job.bundle()));

    String output =
        orders.mirroredBy(launch).submit(SqlJob.class, orders.lifeCycle()).awaitSuccess();

    assertAll(
        job.toString(),
        new JobLog(output)::assertFinishedWithoutError,
        () -> orders.assertMirrored(LiveSpark.shared(line), Orders.ROWS_LEFT));
  }

  static List<Job> jobs() {
    List<SparkLine> lines = isDefaultRun() ? SparkLine.full() : SparkLine.withSeveralFormats();
    return lines.stream()
        .flatMap(line -> jobsOn(line).stream())
        .filter(job -> CHOSEN.matcher(job.toString()).find())
        .toList();
  }

  private static boolean isDefaultRun() {
    return !Build.exhaustive() && CHOSEN.pattern().isEmpty();
  }

  private static List<Job> jobsOn(SparkLine line) {
    List<Job> jobs = new ArrayList<>();
    for (Format source : line.formats()) {
      // Unless the run is exhaustive, the bundle for every line stands in for the line's own here.
      if (source == Format.ICEBERG) {
        Path forEveryLine = Build.bundle("xtable-spark-runtime_" + line.scala());
        jobs.add(new Job(line, source, source.id(), forEveryLine));
      }
      if (source == Format.ICEBERG ? Build.exhaustive() : Build.includesRotatingTests()) {
        jobs.add(new Job(line, source, source.id(), line.bundle()));
      }
    }
    OLDER_HUDI.stream()
        .filter(part -> line.has(part) && !isDefaultRun())
        .forEach(part -> jobs.add(new Job(line, Format.HUDI, part, line.bundle())));
    return jobs;
  }
}
