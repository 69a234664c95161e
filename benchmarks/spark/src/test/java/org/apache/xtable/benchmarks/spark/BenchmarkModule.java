package org.apache.xtable.benchmarks.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;

/** This module's build folder, which holds the jar of its jobs and takes its reports. */
final class BenchmarkModule {
  private static final Path TARGET = Build.root().resolve("benchmarks/spark/target");

  private BenchmarkModule() {}

  /** Plain Spark 3.5, with this module's classes. */
  static SparkLaunch spark() {
    return SparkLaunch.on(SparkLine.SPARK_3_5).jars(List.of(jobs()));
  }

  static Path jobs() {
    return TARGET.resolve("xtable-spark-benchmarks-" + Build.version() + "-tests.jar");
  }

  /** Leaves a Markdown table where {@code scripts/bench} looks for it. */
  static void report(Class<?> benchmark, List<String> lines) throws IOException {
    Files.write(TARGET.resolve(benchmark.getSimpleName() + ".md"), lines);
  }

  static double millis(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
