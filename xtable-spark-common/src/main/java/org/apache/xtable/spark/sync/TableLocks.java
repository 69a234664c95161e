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
final class TableLocks {
  /** The end of a deletion is polled, because its event could be queued behind the waiting sync. */
  private static final long POLL_MILLIS = 10;

  /** Limits a pause, because a DROP inside a micro-batch seems to last until the batch ends. */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(2);

  private final Map<TableLocation, SourceTable> locked = new HashMap<>();
  private final List<Pause> pauses = new ArrayList<>();

  private static final class Pause {
    private final Predicate<SourceTable> tables;
    private final BooleanSupplier asLongAs;
    private final Thread deleter = Thread.currentThread();
    private final long start = System.nanoTime();

    Pause(Predicate<SourceTable> tables, BooleanSupplier asLongAs) {
      this.tables = tables;
      this.asLongAs = asLongAs;
    }

    boolean hasEnded() {
      return System.nanoTime() - start > LONGEST_PAUSE.toNanos() || !asLongAs.getAsBoolean();
    }
  }

  <T> T withLock(SourceTable table, Supplier<T> action) {
    lock(table);
    try {
      return action.get();
    } finally {
      unlock(table);
    }
  }

  /** Grants no lock on some tables while a condition is true, and waits for their holders. */
  synchronized void pause(Predicate<SourceTable> tables, BooleanSupplier asLongAs, Duration limit)
      throws InterruptedException {
    pauses.removeIf(Pause::hasEnded);
    pauses.add(new Pause(tables, asLongAs));
    long deadline = System.nanoTime() + limit.toNanos();
    while (locked.values().stream().anyMatch(tables) && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  private synchronized void lock(SourceTable table) {
    // A thread that asks for a lock has finished its own DROP, so its pause must not block it.
    pauses.removeIf(pause -> pause.deleter.equals(Thread.currentThread()));
    try {
      while (isPaused(table) || locked.containsKey(table.location())) {
        wait(POLL_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for the lock on " + table, e);
    }
    locked.put(table.location(), table);
  }

  private synchronized void unlock(SourceTable table) {
    locked.remove(table.location());
    notifyAll();
  }

  private boolean isPaused(SourceTable table) {
    pauses.removeIf(Pause::hasEnded);
    return pauses.stream().anyMatch(pause -> pause.tables.test(table));
  }
}
