package org.apache.xtable.engine.storage;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Collects independent pieces of storage work, and does many at a time. */
public final class Batch {
  private static final int SIZE = 64;

  private final List<Supplier<Runnable>> waiting = new ArrayList<>();

  /** The work runs on any thread. Its results are taken in order, by whoever adds or flushes. */
  public <T> void add(Supplier<T> work, Consumer<T> taker) {
    waiting.add(
        () -> {
          T result = work.get();
          return () -> taker.accept(result);
        });
    if (waiting.size() == SIZE) {
      flush();
    }
  }

  public void flush() {
    List<Runnable> takers = Parallel.map(waiting, Supplier::get);
    waiting.clear();
    takers.forEach(Runnable::run);
  }
}
