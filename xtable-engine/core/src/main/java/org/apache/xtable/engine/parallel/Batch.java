package org.apache.xtable.engine.parallel;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.xtable.engine.memory.MemoryAccount;

/** Collects independent pieces of storage work, and does many at a time. */
public final class Batch {
  private static final int SIZE = 64;

  private final MemoryAccount heap;
  private final List<Supplier<Runnable>> waiting = new ArrayList<>();
  private long waitingBytes;

  public Batch(MemoryAccount heap) {
    this.heap = heap;
  }

  /**
   * Adds work that may run on any thread. The takers run in order, on the thread that adds or
   * flushes.
   *
   * @param bytes the heap that the work and its result take until the taker has run
   */
  public <T> void add(long bytes, Supplier<T> work, Consumer<T> taker) {
    if (!heap.mayBuffer(this, waitingBytes + bytes)) {
      flush();
    }
    waitingBytes += bytes;
    waiting.add(
        () -> {
          T result = work.get();
          return () -> taker.accept(result);
        });
    if (waiting.size() == SIZE) {
      flush();
    }
  }

  public boolean isEmpty() {
    return waiting.isEmpty();
  }

  /** Starts the waiting work on other threads. The result waits for it, and runs the takers. */
  public Runnable start() {
    List<Supplier<Runnable>> work = List.copyOf(waiting);
    waiting.clear();
    Supplier<List<Runnable>> takers = Parallel.start(() -> Parallel.map(work, Supplier::get));
    return () -> {
      try {
        takers.get().forEach(Runnable::run);
      } finally {
        flush();
      }
    };
  }

  public void flush() {
    try {
      List<Runnable> takers = Parallel.map(waiting, Supplier::get);
      waiting.clear();
      waitingBytes = 0;
      takers.forEach(Runnable::run);
    } finally {
      heap.release(this);
    }
  }
}
