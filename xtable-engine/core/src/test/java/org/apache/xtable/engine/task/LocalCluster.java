package org.apache.xtable.engine.task;

import java.util.List;
import java.util.function.IntFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.DefaultEngine;
import org.apache.xtable.engine.api.Cluster;

/** Three executors in this JVM, with Hadoop settings of their own. */
public record LocalCluster(Configuration hadoop) implements Cluster {
  @Override
  public List<byte[]> run(IntFunction<List<byte[]>> split) {
    return split.apply(3).stream()
        .map(part -> new DefaultEngine().runTask(part, hadoop, hadoop.getClassLoader()))
        .toList();
  }
}
