package org.apache.xtable.engine.api;

import java.util.List;
import java.util.function.IntFunction;

/**
 * Spark's executors, as the engine sees them. Work and results pass as bytes, because only the
 * engine's class loader knows their classes.
 */
public interface Cluster {
  /**
   * Runs one Spark job, and throws if it fails. Each of its tasks gives one part of the work to
   * {@link Engine#runTask}.
   *
   * @param split cuts the work into at most the given number of parts
   * @return a result for each part, in order, or an empty list if there are no executors after all
   */
  List<byte[]> run(IntFunction<List<byte[]>> split);
}
