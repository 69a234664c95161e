package org.apache.xtable.spark.steering;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.xtable.spark.sync.SyncLog;

/** Finds out whether a context's tasks can run our code, since a write must not fail for it. */
final class ExecutorProbe {
  private static final SyncLog LOG = new SyncLog();
  private static final Map<SparkContext, Boolean> ANSWERS = new WeakHashMap<>();

  private ExecutorProbe() {}

  /** On a cluster, the first call runs a job of one task. */
  static synchronized boolean canCheckElements(SparkContext context) {
    return context.isLocal()
        ? CheckedWriteSupport.isAvailable()
        : ANSWERS.computeIfAbsent(context, ExecutorProbe::askAnExecutor);
  }

  private static boolean askAnExecutor(SparkContext context) {
    try {
      return JavaSparkContext.fromSparkContext(context)
          .parallelize(Collections.singletonList(0), 1)
          .map(unused -> CheckedWriteSupport.isAvailable())
          .first();
    } catch (Exception undeclared) {
      if (undeclared instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      LOG.problem(
          "Hudi keeps writing two-level lists, because a task of XTable's failed. Give the executors"
              + " the bundle too, as --jars does. Cause: "
              + undeclared);
      return false;
    }
  }
}
