package org.apache.xtable.spark.sync;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.xtable.spark.table.TableLocation;

/** Admits one caller per table at a time, and none while the job is deleting the table's folder. */
final class TableTurns {
  /** The end of a deletion is polled, because its event could be stuck behind the waiting sync. */
  private static final long POLL_MILLIS = 10;

  /** A drop inside a longer query, such as a micro-batch, seems to last as long as that query. */
  private static final Duration LONGEST_CLOSURE = Duration.ofMinutes(2);

  private final Map<TableLocation, SourceTable> inUse = new HashMap<>();
  private final List<Closure> closures = new ArrayList<>();

  private static final class Closure {
    private final Predicate<SourceTable> tables;
    private final BooleanSupplier asLongAs;
    private final Thread closer = Thread.currentThread();
    private final long start = System.nanoTime();

    Closure(Predicate<SourceTable> tables, BooleanSupplier asLongAs) {
      this.tables = tables;
      this.asLongAs = asLongAs;
    }

    boolean hasEnded() {
      return System.nanoTime() - start > LONGEST_CLOSURE.toNanos() || !asLongAs.getAsBoolean();
    }
  }

  <T> T take(SourceTable table, Supplier<T> action) {
    enter(table);
    try {
      return action.get();
    } finally {
      leave(table);
    }
  }

  /** Lets no caller in to some tables while a condition holds, and waits for those that are in. */
  synchronized void close(Predicate<SourceTable> tables, BooleanSupplier asLongAs, Duration limit)
      throws InterruptedException {
    dropEndedClosures();
    closures.add(new Closure(tables, asLongAs));
    long deadline = System.nanoTime() + limit.toNanos();
    while (inUse.values().stream().anyMatch(tables) && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  private synchronized void enter(SourceTable table) {
    // A thread that asks for a turn is past its own deletion.
    closures.removeIf(closure -> closure.closer.equals(Thread.currentThread()));
    try {
      while (isClosed(table) || inUse.containsKey(table.location())) {
        wait(POLL_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for a turn on " + table, e);
    }
    inUse.put(table.location(), table);
  }

  private synchronized void leave(SourceTable table) {
    inUse.remove(table.location());
    notifyAll();
  }

  private boolean isClosed(SourceTable table) {
    dropEndedClosures();
    return closures.stream().anyMatch(closure -> closure.tables.test(table));
  }

  private void dropEndedClosures() {
    closures.removeIf(Closure::hasEnded);
  }
}
