package org.apache.xtable.engine.task;

import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.xtable.engine.storage.Storage;

/** Runs a task on the thread that asks for its result. It needs no Spark, so it works at exit. */
public final class DriverRunner implements TaskRunner {
  private final Storage storage;

  public DriverRunner(Storage storage) {
    this.storage = storage;
  }

  @Override
  public <I extends Serializable, R extends Serializable> List<Supplier<R>> submit(
      FileTask<I, R> task, List<I> inputs) {
    return inputs.stream()
        .<Supplier<R>>map(input -> () -> task.run(input, storage))
        .collect(toList());
  }
}
