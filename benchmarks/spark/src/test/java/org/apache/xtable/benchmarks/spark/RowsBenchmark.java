package org.apache.xtable.benchmarks.spark;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.Test;

/** Times a comparison of rows beside a plain scan of the same source and mirror. */
class RowsBenchmark {
  private static final int RUNS = 3;

  @Test
  void run() throws IOException {
    SparkLaunch launch =
        BenchmarkModule.spark()
            .writing(DELTA)
            .part("iceberg")
            .withBundle()
            .extension("org.apache.xtable.spark.XTableExtensions")
            .jvmOptions("-XX:TieredStopAtLevel=4");
    try (LiveSpark spark = LiveSpark.start(launch)) {
      BenchmarkModule.report(
          RowsBenchmark.class,
          List.of(
              "| Rows | `verify` with `rows` | Plain scans |",
              "|---|---|---|",
              measure(spark.session(), 1_000),
              measure(spark.session(), 20_000_000)));
    }
  }

  private static String measure(Session job, long rows) {
    String path = Workspace.newPath("rows").toString();
    job.sql(
        """
        CREATE TABLE delta.`%s` USING delta PARTITIONED BY (part) AS
        SELECT id, id %% 997 AS customer, id / 7 AS price, concat('name', id %% 100000) AS name,
          date_add(DATE'2024-01-01', int(id %% 365)) AS day, int(id * 20 / %d) AS part
        FROM range(0, %2$d, 1, 20)"""
            .formatted(path, rows),
        "CALL xtable.sync('" + path + "', 'ICEBERG')");
    double verifying =
        medianSeconds(
            () ->
                assertThat(job.sql("CALL xtable.verify('" + path + "', 'ICEBERG', rows => true)"))
                    .singleElement()
                    .asString()
                    .contains("|EQUAL|"));
    double scanning =
        medianSeconds(
            () ->
                job.run(
                    spark -> {
                      for (String format : new String[] {"delta", "iceberg"}) {
                        spark
                            .read()
                            .format(format)
                            .load(path)
                            .write()
                            .format("noop")
                            .mode("append")
                            .save();
                      }
                    }));
    return "| %,d | %.1f s | %.1f s |".formatted(rows, verifying, scanning);
  }

  private static double medianSeconds(Runnable work) {
    double[] seconds = new double[RUNS];
    for (int run = 0; run < RUNS; run++) {
      long start = System.nanoTime();
      work.run();
      seconds[run] = (System.nanoTime() - start) / 1e9;
    }
    Arrays.sort(seconds);
    return seconds[RUNS / 2];
  }
}
