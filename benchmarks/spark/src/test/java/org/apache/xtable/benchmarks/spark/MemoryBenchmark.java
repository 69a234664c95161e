package org.apache.xtable.benchmarks.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.Test;

/**
 * The driver's heap and our threads over a long job. Run by {@code scripts/bench}, not by the
 * build.
 */
class MemoryBenchmark {
  @Test
  void measure() throws IOException {
    Path folder = Workspace.newPath("long");
    String table = Format.ICEBERG_CATALOG + "." + folder.getFileName();
    String output =
        LiveSpark.tuned(BenchmarkModule.spark().writing(Format.ICEBERG).withBundle())
            .conf("spark.sql.queryExecutionListeners", "org.apache.xtable.spark.XTableSyncListener")
            .conf("spark.xtable.tables", folder.toString())
            .conf("spark.xtable.targets", "DELTA,HUDI")
            // Spark's own history of queries would grow for the first thousand.
            .conf("spark.sql.ui.retainedExecutions", "10")
            .conf("spark.ui.retainedJobs", "10")
            .conf("spark.ui.retainedStages", "10")
            .submit(LongJob.class, table)
            .awaitSuccess();
    assertThat(output).doesNotContain("ERROR XTable");
    assertThat(output.lines().filter(line -> line.contains("Synced ")))
        .hasSizeGreaterThanOrEqualTo(2000);
    Stream<String> header =
        Stream.of(
            "", "### A long job", "", "| Moment | Driver's heap | Our threads |", "|---|---|---|");
    Stream<String> rows =
        output
            .lines()
            .filter(line -> line.startsWith(LongJob.MARK))
            .map(line -> line.substring(LongJob.MARK.length()));
    BenchmarkModule.report(MemoryBenchmark.class, Stream.concat(header, rows).toList());
  }
}
