package org.apache.xtable.spark.sync;

import java.util.List;
import java.util.function.IntFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.xtable.engine.api.Cluster;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.spark.loader.EngineLoader;

/** Runs the engine's tasks in a Spark job. Each executor loads the engine at its first task. */
final class SparkCluster implements Cluster {
  private final JavaSparkContext context;
  private final SerializableConfiguration hadoop;

  SparkCluster(JavaSparkContext context, Configuration hadoop) {
    this.context = context;
    this.hadoop = new SerializableConfiguration(hadoop);
  }

  @Override
  public List<byte[]> run(IntFunction<List<byte[]>> split) {
    List<byte[]> parts = split.apply(context.defaultParallelism());
    // The calling thread has the engine's loader, which hides Spark's Jackson.
    return new ContextLoader(SparkCluster.class.getClassLoader()).call(() -> runJob(parts));
  }

  private List<byte[]> runJob(List<byte[]> parts) {
    SerializableConfiguration settings = hadoop;
    try {
      return context
          .parallelize(parts, parts.size())
          .map(part -> runPart(part, settings.value()))
          .collect();
    } catch (Exception undeclared) {
      if (undeclared instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new IllegalStateException("The Spark job failed", undeclared);
    }
  }

  private static byte[] runPart(byte[] part, Configuration hadoop) {
    return EngineLoader.engine().runTask(part, hadoop, hadoop.getClassLoader());
  }
}
