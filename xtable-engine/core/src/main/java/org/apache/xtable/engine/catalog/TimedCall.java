package org.apache.xtable.engine.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.CatalogSpec;
import org.jspecify.annotations.Nullable;

/**
 * Runs work on a thread of its own, and gives up on it after a timeout. Clients have timeouts too,
 * but those miss name lookups, retries and answers that trickle in.
 */
final class TimedCall {
  private final CatalogSpec catalog;
  private long deadline;
  private boolean finished;
  private boolean abandoned;
  private @Nullable Throwable failure;

  TimedCall(CatalogSpec catalog) {
    this.catalog = catalog;
  }

  synchronized <T> T run(Supplier<T> work) {
    List<T> result = new ArrayList<>();
    Thread thread = new Thread(() -> complete(() -> result.add(work.get())), "xtable-catalog");
    thread.setDaemon(true);
    restartClock();
    thread.start();
    try {
      while (!finished && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      abandoned = true;
      throw new CatalogException("The sync was interrupted.", "Sync the table again.");
    }
    // The thread is not interrupted, as that would close the files of an embedded metastore.
    abandoned = !finished;
    if (abandoned) {
      throw timedOut();
    }
    if (failure != null) {
      throw failure instanceof RuntimeException
          ? (RuntimeException) failure
          : new IllegalStateException(failure);
    }
    return result.get(0);
  }

  private void complete(Runnable work) {
    Throwable thrown = null;
    try {
      work.run();
    } catch (RuntimeException | Error problem) {
      thrown = problem;
    }
    synchronized (this) {
      failure = thrown;
      finished = true;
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
