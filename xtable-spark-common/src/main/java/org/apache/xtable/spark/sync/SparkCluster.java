package org.apache.xtable.spark.sync;

import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.xtable.engine.api.Cluster;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.spark.loader.EngineLoader;

/** Runs the engine's tasks in a Spark job. Each executor loads the engine at its first task. */
final class SparkCluster implements Cluster {
  private final JavaSparkContext context;
  private final Supplier<Configuration> hadoop;

  /** The Hadoop settings are copied only for a job, which most syncs never start. */
  SparkCluster(JavaSparkContext context, Supplier<Configuration> hadoop) {
    this.context = context;
    this.hadoop = hadoop;
  }

  @Override
  public List<byte[]> run(IntFunction<List<byte[]>> split) {
    if (!canStartJob()) {
      return Collections.emptyList();
    }
    List<byte[]> parts = split.apply(context.defaultParallelism());
    // The calling thread has the engine's loader, which hides Spark's Jackson.
    return new ContextLoader(SparkCluster.class.getClassLoader()).call(() -> runJob(parts));
  }

  /** During exit, a job could wait for executors that are no longer granted. */
  private boolean canStartJob() {
    return !context.sc().isStopped() && !ShutdownHookManager.get().isShutdownInProgress();
  }

  private List<byte[]> runJob(List<byte[]> parts) {
    SerializableConfiguration settings = new SerializableConfiguration(hadoop.get());
    try {
      return context
          .parallelize(parts, parts.size())
          .map(part -> runPart(part, settings.value()))
          .collect();
    } catch (Exception undeclared) {
      if (undeclared instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      } else if (!canStartJob()) {
        return Collections.emptyList();
      }
      throw new IllegalStateException("The Spark job failed", undeclared);
    }
  }

  private static byte[] runPart(byte[] part, Configuration hadoop) {
    return EngineLoader.engine().runTask(part, hadoop, hadoop.getClassLoader());
  }
}
