package org.apache.xtable.benchmarks.spark;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.junit.jupiter.api.Test;

/**
 * Times syncs as a job meets them: in a young driver, through the Java API, on tables that Spark
 * wrote. This tree's bundle and a baseline's take turns, each in a new driver for each source.
 */
class HeadlineBenchmark {
  private static final SparkLine LINE = SparkLine.of("3.4_2.12");
  private static final int CHANGES = 12;
  private static final int TIMED_CHANGES = 8;
  private static final int ROUNDS = Integer.getInteger("xtable.runs", 3);

  /** Less than any Spark write takes, during which a driver's compiler catches up. */
  private static final int MILLIS_BETWEEN_COMMITS = 250;

  private final Path tables;
  private final Path baseline = Path.of(System.getProperty("xtable.baseline"));

  /** In milliseconds. */
  private record Times(double firstSync, double oneChange) {}

  HeadlineBenchmark() throws IOException {
    // The baseline takes a table behind a symbolic link for another one.
    tables = Files.createDirectories(Path.of(System.getProperty("xtable.recordings"))).toRealPath();
  }

  @Test
  void run() throws IOException, InterruptedException {
    List<TableShape> shapes =
        Stream.of(System.getProperty("xtable.shapes").split(",", -1))
            .map(name -> TableShape.valueOf(name.trim().toUpperCase(Locale.ROOT)))
            .toList();
    for (TableShape shape : shapes) {
      for (Format source : sourcesOf(shape)) {
        record(shape, source);
      }
    }
    List<String> report = new ArrayList<>();
    for (TableShape shape : shapes) {
      report.addAll(
          List.of(
              shape.title(),
              "",
              "| Direction | One commit | Baseline | Ratio | First sync | Baseline | Ratio |",
              "|---|---|---|---|---|---|---|"));
      for (Format source : sourcesOf(shape)) {
        report.addAll(measure(shape, source));
      }
      report.add("");
    }
    BenchmarkModule.report(HeadlineBenchmark.class, report);
  }

  private static List<Format> sourcesOf(TableShape shape) {
    return Stream.of(DELTA, ICEBERG, HUDI).filter(shape::suits).toList();
  }

  private static List<Format> targetsOf(TableShape shape, Format source) {
    return Stream.of(HUDI, DELTA, ICEBERG)
        .filter(target -> target != source && shape.suits(target))
        .toList();
  }

  private List<String> measure(TableShape shape, Format source)
      throws IOException, InterruptedException {
    List<Format> targets = targetsOf(shape, source);
    List<List<Times>> ours = new ArrayList<>();
    List<List<Times>> theirs = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      theirs.add(inNewDriver(baseline, shape, source, targets));
      ours.add(inNewDriver(LINE.bundle(), shape, source, targets));
    }
    List<String> rows = new ArrayList<>();
    for (int i = 0; i < targets.size(); i++) {
      rows.add(
          "| %s to %s%s | %s | %s |"
              .formatted(
                  title(source),
                  title(targets.get(i)),
                  i == 0 ? ", cold" : "",
                  compared("%,.1f", ours, theirs, i, Times::oneChange),
                  compared("%,.0f", ours, theirs, i, Times::firstSync)));
    }
    return rows;
  }

  private void record(TableShape shape, Format source) throws IOException {
    for (Format target : targetsOf(shape, source)) {
      Recording recording = recording(shape, source, target);
      if (recording.has(CHANGES + 1)) {
        continue;
      }
      Path table = location(shape, source, target);
      FileUtils.deleteDirectory(table.toFile());
      SparkLaunch launch =
          SparkLaunch.on(LINE)
              .writing(source)
              .conf("spark.sql.catalog." + Format.ICEBERG_CATALOG + ".warehouse", "" + tables);
      try (LiveSpark writer = LiveSpark.start(launch)) {
        writer.session().sql(shape.creation(source, table).toArray(String[]::new));
        recording.add(0, table);
        if (shape != TableShape.DELETES) {
          assertThat(FileUtils.listFiles(table.toFile(), new String[] {"parquet"}, true))
              .hasSize(shape.files());
        }
        for (int change = 1; change <= CHANGES; change++) {
          writer.session().sql(shape.change(source, table, change));
          recording.add(change, table);
        }
      }
    }
  }

  private List<Times> inNewDriver(
      Path bundle, TableShape shape, Format source, List<Format> targets)
      throws IOException, InterruptedException {
    SparkLaunch launch =
        SparkLaunch.on(LINE)
            .writing(source)
            .jars(List.of(BenchmarkModule.jobs(), bundle))
            // The JVM's own defaults, which the tests' harness changes.
            .jvmOptions("-XX:TieredStopAtLevel=4", "-XX:-UseSerialGC", "-XX:+UseG1GC");
    List<Times> times = new ArrayList<>();
    try (LiveSpark driver = LiveSpark.start(launch)) {
      // Spark makes a session's state at its first statement, which is no part of a sync.
      driver.session().sql("SELECT 1");
      for (Format target : targets) {
        Path table = location(shape, source, target);
        double[] millis = new double[CHANGES + 1];
        for (int commit = 0; commit <= CHANGES; commit++) {
          recording(shape, source, target).replay(commit, table);
          Thread.sleep(MILLIS_BETWEEN_COMMITS);
          millis[commit] = driver.session().call(new TimedSync(table.toString(), target.name()));
        }
        times.add(
            new Times(
                millis[0],
                BenchmarkModule.median(
                    Arrays.copyOfRange(millis, millis.length - TIMED_CHANGES, millis.length))));
      }
    }
    return times;
  }

  /** Iceberg's paths are absolute, so each of its locations needs a recording of its own. */
  private Recording recording(TableShape shape, Format source, Format target) {
    String name = shape + "_" + source + (source == ICEBERG ? "_" + target : "");
    return new Recording(tables.resolve("recordings").resolve(name.toLowerCase(Locale.ROOT)));
  }

  private Path location(TableShape shape, Format source, Format target) {
    return tables.resolve((shape + "_" + source + "_" + target).toLowerCase(Locale.ROOT));
  }

  private static String compared(
      String number,
      List<List<Times>> ours,
      List<List<Times>> theirs,
      int target,
      ToDoubleFunction<Times> figure) {
    double mine = median(ours, target, figure);
    double base = median(theirs, target, figure);
    return (number + " ms | " + number + " ms | %.2f").formatted(mine, base, mine / base);
  }

  private static double median(
      List<List<Times>> rounds, int target, ToDoubleFunction<Times> figure) {
    return BenchmarkModule.median(
        rounds.stream().map(round -> round.get(target)).mapToDouble(figure).toArray());
  }

  private static String title(Format format) {
    return format.name().charAt(0) + format.id().substring(1);
  }
}
