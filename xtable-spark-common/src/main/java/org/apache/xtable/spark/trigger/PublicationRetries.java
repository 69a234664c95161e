package org.apache.xtable.spark.trigger;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.api.SyncResult;
import org.jspecify.annotations.Nullable;

/**
 * Asks for another sync of a table whose catalog entry could not be published. The scheduler's own
 * backoff would not do, since it also puts off the mirrors' next commit.
 */
final class PublicationRetries {
  /** Long, because a catalog that does not answer costs a worker its timeout for each table. */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

  private static final int MAX_DOUBLINGS = 20;

  private final Scheduler scheduler;
  private final Map<String, Failing> failing = new HashMap<>();
  private boolean isExiting;

  PublicationRetries(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Takes the results of each sync of a table, and what asks for another. */
  synchronized void after(String table, List<SyncResult> results, Runnable askAgain) {
    if (isExiting || results.stream().allMatch(result -> result.publicationProblems().isEmpty())) {
      failing.remove(table);
      return;
    }
    Failing state = failing.computeIfAbsent(table, key -> new Failing());
    if (state.waiting == null) {
      Duration pause =
          scheduler.firstBackoff().multipliedBy(1L << Math.min(state.retries++, MAX_DOUBLINGS));
      scheduler.after(
          pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE, () -> retry(table, state));
    }
    state.waiting = askAgain;
  }

  private synchronized void retry(String table, Failing state) {
    Runnable askAgain = state.waiting;
    state.waiting = null;
    if (askAgain != null && state.equals(failing.get(table))) {
      askAgain.run();
    }
  }

  /** Gives each waiting table one last try, at once. */
  synchronized void flush() {
    isExiting = true;
    new ArrayList<>(failing.entrySet()).forEach(each -> retry(each.getKey(), each.getValue()));
    failing.clear();
  }

  /** A table whose last sync left an entry behind. */
  private static final class Failing {
    private int retries;
    private @Nullable Runnable waiting;
  }
}
