package org.apache.xtable.engine.catalog;

import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.parallel.CallingUser;
import org.apache.xtable.engine.parallel.Parallel;

/**
 * Runs work on a thread of its own, and gives up on it after a timeout. Clients have timeouts too,
 * but those miss name lookups, retries and answers that trickle in.
 */
final class TimedCall {
  private final CatalogSpec catalog;
  private long deadline;

  private boolean abandoned;

  TimedCall(CatalogSpec catalog) {
    this.catalog = catalog;
  }

  synchronized <T> T run(Supplier<T> work) {
    FutureTask<T> task = new FutureTask<>(work::get);
    Thread thread = new Thread(CallingUser.carriedInto(() -> runAndWake(task)), "xtable-catalog");
    thread.setDaemon(true);
    restartClock();
    thread.start();
    try {
      while (!task.isDone() && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      abandoned = true;
      throw new CatalogException("The sync was interrupted.", "Sync the table again.");
    }
    // The thread is not interrupted, as that would close the files of an embedded metastore.
    abandoned = !task.isDone();
    if (abandoned) {
      throw timedOut();
    }
    try {
      return Parallel.resultOf(task);
    } catch (Error problem) {
      throw new IllegalStateException(problem);
    }
  }

  private void runAndWake(Runnable task) {
    task.run();
    synchronized (this) {
      notifyAll();
    }
  }

  /**
   * Runs a step that uses the caller's table, which is not thread-safe. Holding the lock keeps the
   * caller from timing out and using the table at the same time.
   */
  synchronized <T> T withoutTimeout(Supplier<T> step) {
    restartClock();
    try {
      return step.get();
    } finally {
      restartClock();
    }
  }

  /** Starts the timeout again. Throws if the caller has given up, which ends the abandoned work. */
  synchronized void restartClock() {
    if (abandoned) {
      throw timedOut();
    }
    deadline = System.nanoTime() + catalog.timeout().toNanos();
  }

  synchronized boolean wasAbandoned() {
    return abandoned;
  }

  private CatalogException timedOut() {
    return new CatalogException(
        "The catalog did not answer within " + catalog.timeout().toMillis() + " ms.",
        "Check that it is up, or raise spark.xtable.catalog." + catalog.name() + ".timeout.");
  }
}
