package org.apache.xtable.spark.trigger;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.SyncResult;
import org.jspecify.annotations.Nullable;

/**
 * Asks for another sync of a table whose catalog entry could not be published. The scheduler's own
 * backoff would not do, since it also puts off the mirrors' next commit.
 */
final class PublicationRetries {
  /** Long, because a catalog that does not answer costs a worker its timeout for each table. */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

  /** A longer sync has mostly written mirrors, which its retry will not. */
  private static final Duration LONGEST_TURN = Duration.ofMinutes(1);

  private static final int MAX_DOUBLINGS = 20;

  private final Scheduler scheduler;
  private final Map<String, Failing> failing = new HashMap<>();
  private boolean isExiting;
  private long nextTurn = System.nanoTime();

  PublicationRetries(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Takes the results and the duration of each sync of a table, and what asks for another. */
  synchronized void after(
      String table, List<SyncResult> results, Duration took, Runnable askAgain) {
    if (isExiting
        || results.stream()
            .flatMap(result -> result.publications().stream())
            .noneMatch(PublicationResult::isWorthRetrying)) {
      failing.remove(table);
      return;
    }
    Failing state = failing.computeIfAbsent(table, key -> new Failing());
    if (state.waiting == null) {
      Duration pause =
          scheduler.firstBackoff().multipliedBy(1L << Math.min(state.retries++, MAX_DOUBLINGS));
      scheduler.after(
          pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE,
          () -> retryInTurn(table, state));
    }
    state.waiting = askAgain;
    state.turn = took.compareTo(LONGEST_TURN) < 0 ? took : LONGEST_TURN;
  }

  /** Retries take turns, or those of a silent catalog would leave no worker to the job's writes. */
  private synchronized void retryInTurn(String table, Failing state) {
    if (!state.equals(failing.get(table))) {
      return;
    }
    long now = System.nanoTime();
    if (nextTurn - now > 0) {
      scheduler.after(Duration.ofNanos(nextTurn - now), () -> retryInTurn(table, state));
    } else {
      nextTurn = now + state.turn.toNanos();
      retry(table, state);
    }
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
    private Duration turn = Duration.ZERO;
    private @Nullable Runnable waiting;
  }
}
