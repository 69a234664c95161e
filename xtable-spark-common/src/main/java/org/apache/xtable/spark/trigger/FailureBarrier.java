package org.apache.xtable.spark.trigger;

import org.apache.xtable.spark.sync.SyncLog;

/** Keeps our failures from Spark, where even a linkage error in a listener stops the job. */
final class FailureBarrier {
  /** Something that we do on a thread of Spark's, or in the background. */
  interface Action {
    void run() throws InterruptedException;
  }

  private final SyncLog log;

  FailureBarrier(SyncLog log) {
    this.log = log;
  }

  /** Returns whether the action ended normally. The same failure is logged only once. */
  boolean run(String what, Action action) {
    try {
      action.run();
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (Throwable e) {
      report(what, e);
    }
    return false;
  }

  private void report(String what, Throwable failure) {
    try {
      log.problem(
          what, "XTable could not " + what + ". The job goes on. Cause: " + failure, failure);
    } catch (Throwable ignored) {
      // Logging can fail too, as when memory has run out, and that must not reach Spark either.
    }
  }
}
