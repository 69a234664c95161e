package org.apache.xtable.spark.trigger;

import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import org.apache.xtable.spark.settings.Redaction;

/**
 * Hides the secrets that a session sets while it runs. It shares the event log's queue, so it sees
 * a query's settings before any of that query's jobs is logged.
 */
final class SessionSecrets extends SparkListener {
  private final SparkConf context;
  private final FailureBarrier barrier;

  SessionSecrets(SparkConf context, FailureBarrier barrier) {
    this.context = context;
    this.barrier = barrier;
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionStart) {
      SparkListenerSQLExecutionStart start = (SparkListenerSQLExecutionStart) event;
      barrier.run(
          "hide its secrets", () -> Redaction.coverInJobs(start.modifiedConfigs(), context));
    }
  }
}
