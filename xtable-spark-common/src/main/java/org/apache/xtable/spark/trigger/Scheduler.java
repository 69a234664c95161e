package org.apache.xtable.spark.trigger;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.xtable.spark.interop.HadoopUser;
import org.jspecify.annotations.Nullable;

/**
 * Runs work by key on a bounded pool: one run per key at a time, and one more run for all the
 * requests that arrive during it. A key that asks again goes to the back of the queue.
 */
final class Scheduler {
  /** One attempt, which must not throw. */
  interface Work {
    /** Returns false to be tried again later. */
    boolean run();
  }

  private static final long LONGEST_BACKOFF = TimeUnit.MINUTES.toNanos(1);

  /** Enough rounds for a lookup, the sync that it leads to, and one retry. */
  private static final int DRAIN_ROUNDS = 3;

  private final ScheduledThreadPoolExecutor pool;
  private final long firstBackoff;
  private final HadoopUser user = HadoopUser.ofThisThread();
  private final Map<String, Slot> slots = new HashMap<>();

  Scheduler(int threads, Duration firstBackoff, ClassLoader jobLoader) {
    this.firstBackoff = firstBackoff.toNanos();
    AtomicInteger count = new AtomicInteger();
    pool =
        new ScheduledThreadPoolExecutor(
            threads,
            task -> {
              Thread thread = new Thread(task, "xtable-sync-" + count.incrementAndGet());
              thread.setDaemon(true);
              thread.setContextClassLoader(jobLoader);
              return thread;
            },
            new ThreadPoolExecutor.DiscardPolicy());
    pool.setRemoveOnCancelPolicy(true);
  }

  /**
   * Asks for a run once the key has been quiet for {@code debounce}, or {@code maxDelay} after the
   * first request that is still waiting. The latest work of a key replaces the earlier.
   *
   * @param table what to call the work if it is left behind
   */
  synchronized void submit(
      String key, String table, Work work, Duration debounce, Duration maxDelay) {
    if (pool.isShutdown()) {
      return;
    }
    long now = System.nanoTime();
    Slot slot = slots.computeIfAbsent(key, absent -> new Slot(key, table, work));
    slot.work = work;
    if (!slot.isWaiting()) {
      slot.firstRequestAt = now;
    } else if (slot.failures > 0 || slot.dueAt - now <= 0) {
      // A key that is backing off or already due is not put off by a new request.
      return;
    }
    slot.requested = slot.started + 1;
    arm(slot, now + Math.min(debounce.toNanos(), slot.firstRequestAt - now + maxDelay.toNanos()));
  }

  Duration firstBackoff() {
    return Duration.ofNanos(firstBackoff);
  }

  /** Runs a short task once, later. */
  @SuppressWarnings("FutureReturnValueIgnored") // Callers guard their own tasks.
  void after(Duration delay, Runnable task) {
    pool.schedule(user.carriedInto(task), delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  /**
   * Waits for the runs that the key has asked for so far. Does not wait for a key that is failing,
   * or that outlasted an earlier wait and has not caught up since.
   *
   * @param deadline on the scale of {@link System#nanoTime}
   */
  synchronized void await(String key, long deadline) throws InterruptedException {
    Slot slot = slots.get(key);
    if (slot != null && slot.failures == 0 && !slot.outlastedWait) {
      slot.outlastedWait = !awaitRun(slot, slot.requested, deadline);
    }
  }

  /**
   * Starts all waiting work at once, and waits for it. Requests that go on arriving do not prolong
   * the wait beyond a few runs.
   *
   * @return the tables whose work did not succeed by the deadline
   */
  synchronized Set<String> drain(long deadline) throws InterruptedException {
    Set<String> leftBehind = new TreeSet<>();
    for (int round = 0; round < DRAIN_ROUNDS; round++) {
      leftBehind.clear();
      Map<Slot, Long> awaited = new HashMap<>();
      for (Slot slot : slots.values()) {
        awaited.put(slot, slot.requested);
        slot.urgentRun = slot.requested;
        if (slot.isWaiting()) {
          arm(slot, System.nanoTime());
        }
      }
      for (Map.Entry<Slot, Long> run : awaited.entrySet()) {
        if (!awaitRun(run.getKey(), run.getValue(), deadline) || run.getKey().failures > 0) {
          leftBehind.add(run.getKey().table);
        }
      }
    }
    return leftBehind;
  }

  /** Drops the waiting work, and lets the threads end. */
  synchronized void close() {
    pool.shutdownNow();
    slots.clear();
  }

  private boolean awaitRun(Slot slot, long run, long deadline) throws InterruptedException {
    while (slot.finished < run) {
      long remaining = deadline - System.nanoTime();
      if (remaining <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, remaining);
    }
    return true;
  }

  private void arm(Slot slot, long dueAt) {
    slot.dueAt = dueAt;
    if (slot.timer != null) {
      slot.timer.cancel(false);
    }
    if (slot.started == slot.finished) {
      slot.timer =
          pool.schedule(
              user.carriedInto(() -> run(slot)), dueAt - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
  }

  private void run(Slot slot) {
    Work work;
    synchronized (this) {
      if (!slot.isWaiting() || slot.started != slot.finished) {
        return;
      }
      slot.started = slot.requested;
      work = slot.work;
    }
    boolean succeeded = false;
    try {
      succeeded = work.run();
    } finally {
      finish(slot, succeeded);
    }
  }

  private synchronized void finish(Slot slot, boolean succeeded) {
    slot.finished = slot.started;
    slot.failures = succeeded ? 0 : slot.failures + 1;
    if (!succeeded) {
      slot.requested = slot.started + 1;
      long backoff = Math.min(firstBackoff << Math.min(slot.failures - 1, 20), LONGEST_BACKOFF);
      arm(slot, System.nanoTime() + (slot.urgentRun == slot.requested ? 0 : backoff));
    } else if (slot.isWaiting()) {
      arm(slot, slot.dueAt);
    } else {
      slots.remove(slot.key);
    }
    notifyAll();
  }

  /** A key that has work. Its runs are numbered from 1. */
  private static final class Slot {
    private final String key;
    private final String table;
    private Work work;
    private long requested;
    private long started;
    private long finished;

    /** The run that a drain is waiting for, which no backoff may delay. */
    private long urgentRun;

    private long firstRequestAt;
    private long dueAt;
    private int failures;
    private boolean outlastedWait;
    private @Nullable ScheduledFuture<?> timer;

    Slot(String key, String table, Work work) {
      this.key = key;
      this.table = table;
      this.work = work;
    }

    boolean isWaiting() {
      return requested > started;
    }
  }
}
