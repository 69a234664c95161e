package org.apache.xtable.benchmarks.spark;

import static java.util.stream.Collectors.joining;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.Test;

/**
 * What the bundle adds to a whole job's wall time. Run by {@code scripts/bench}, not by the build.
 */
class JobBenchmark {
  private static final int RUNS = Integer.getInteger("xtable.bench.runs", 5);
  private static final String LISTENER = "org.apache.xtable.spark.XTableSyncListener";

  private static final List<String> MIRRORED =
      List.of("to ICEBERG at source version 9:", "to HUDI at source version 9:");

  @Test
  void measure() throws IOException {
    List<Double> plainWrites = new ArrayList<>();
    List<Double> mirroredWrites = new ArrayList<>();
    List<Double> plainReads = new ArrayList<>();
    List<Double> mirroredReads = new ArrayList<>();
    String parquet = Workspace.newPath("orders").toString();
    try (LiveSpark writer = LiveSpark.start(BenchmarkModule.spark())) {
      writer.session().run(spark -> spark.range(0, 10, 1, 1).write().parquet(parquet));
    }
    String declared =
        Stream.concat(
                Stream.of(parquet),
                IntStream.range(1, 500).mapToObj(table -> "/warehouse/db/table" + table))
            .collect(joining(","));
    for (int run = 0; run < RUNS; run++) {
      plainWrites.add(
          seconds(
              launch().writing(DELTA), List.of(), "write", Workspace.newPath("plain").toString()));
      Path table = Workspace.newPath("mirrored");
      mirroredWrites.add(
          seconds(
              mirrored(launch().writing(DELTA), table.toString()),
              MIRRORED,
              "write",
              table.toString()));

      plainReads.add(seconds(launch(), List.of(), "read", parquet));
      mirroredReads.add(seconds(mirrored(launch(), declared), List.of(), "read", parquet));
    }
    BenchmarkModule.report(
        JobBenchmark.class,
        List.of(
            "",
            "### Whole jobs: median wall time to exit (range)",
            "",
            "| Job | Without | With | Difference |",
            "|---|---|---|---|",
            row("Ten Delta writes, mirrored as Iceberg and Hudi", plainWrites, mirroredWrites),
            row("1,000 small queries, 500 tables declared", plainReads, mirroredReads)));
  }

  /** With the compiler that real jobs have. */
  private static SparkLaunch launch() {
    return BenchmarkModule.spark().jvmOptions("-XX:TieredStopAtLevel=4");
  }

  private static SparkLaunch mirrored(SparkLaunch launch, String tables) {
    return launch
        .withBundle()
        .conf("spark.sql.queryExecutionListeners", LISTENER)
        .conf("spark.xtable.tables", tables)
        .conf("spark.xtable.targets", "ICEBERG,HUDI");
  }

  private static double seconds(SparkLaunch launch, List<String> logged, String... arguments) {
    long start = System.nanoTime();
    String output = launch.submit(BenchmarkJob.class, arguments).awaitSuccess();
    double seconds = (System.nanoTime() - start) / 1e9;
    logged.forEach(line -> assertThat(output).contains(line));
    return seconds;
  }

  private static String row(String job, List<Double> without, List<Double> with) {
    return String.format(
        Locale.ROOT,
        "| %s | %s | %s | %+.1f%% |",
        job,
        summary(without),
        summary(with),
        100 * (median(with) / median(without) - 1));
  }

  private static String summary(List<Double> seconds) {
    return String.format(
        Locale.ROOT,
        "%.1f s (%.1f to %.1f)",
        median(seconds),
        Collections.min(seconds),
        Collections.max(seconds));
  }

  private static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
