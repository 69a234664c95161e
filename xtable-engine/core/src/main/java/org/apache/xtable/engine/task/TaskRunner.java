package org.apache.xtable.engine.task;

import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.xtable.engine.parallel.Parallel;

/**
 * Runs a task for each of a batch of files. A batch's results can all be in the driver's heap at
 * once, so the caller sizes its batches by what its memory account can lend.
 */
public interface TaskRunner {
  /**
   * Returns a supplier of each input's result, in order. Each is called at most once, on any
   * thread, and throws what the task throws. Work whose result is not asked for may not be done.
   */
  <I extends Serializable, R extends Serializable> List<Supplier<R>> submit(
      FileTask<I, R> task, List<I> inputs);

  /** Returns all results, in order. */
  default <I extends Serializable, R extends Serializable> List<R> run(
      FileTask<I, R> task, List<I> inputs) {
    return Parallel.map(submit(task, inputs), Supplier::get);
  }
}
