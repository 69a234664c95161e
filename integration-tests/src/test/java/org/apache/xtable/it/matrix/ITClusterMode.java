package org.apache.xtable.it.matrix;

import static org.apache.xtable.it.harness.SparkLine.SPARK_3_5;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLaunch;
import org.junit.jupiter.api.Test;

/** A driver that a cluster manager has started, and that gets its jars by {@code --jars}. */
@Rotating
class ITClusterMode {
  @Test
  void sigtermBringsTheMirrorsUpToDate() throws IOException {
    Orders orders = Orders.on(SPARK_3_5, Format.ICEBERG);
    SparkLaunch launch =
        SparkLaunch.on(SPARK_3_5)
            .configuredFor(orders.format())
            .jars(SPARK_3_5.jars(orders.format().id()))
            .withBundle()
            .extension("org.apache.xtable.spark.XTableExtensions")
            // Only the signal starts a sync.
            .conf("spark.xtable.sync.async", "true")
            .conf("spark.xtable.sync.debounce", "1h")
            .conf("spark.xtable.sync.maxDelay", "1h");
    try (StandaloneCluster cluster = new StandaloneCluster(SPARK_3_5)) {
      cluster.submit(orders.mirroredBy(launch), WaitingJob.class, orders.lifeCycle());
      String output = cluster.awaitDriversOutput(WaitingJob.WAITING);
      assertThat(output)
          .contains(WaitingJob.WAITING, "exit,WARNING,After SIGTERM the driver may need 630 s");
      assertThat(orders.path().resolve("_delta_log")).doesNotExist();

      cluster.terminateDriver(WaitingJob.pidIn(output));

      new JobLog(cluster.awaitDriversEnd()).assertFinishedWithoutError();
    }
    orders.assertMirrored(LiveSpark.shared(SPARK_3_5), Orders.ROWS_LEFT);
  }
}
