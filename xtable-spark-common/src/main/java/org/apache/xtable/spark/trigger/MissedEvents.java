package org.apache.xtable.spark.trigger;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;

/**
 * Listens on a queue of our own, to replay the events that Spark's shared queue drops when it is
 * full. Events normally come from the shared queue, because only there can the job's listeners wait
 * for a sync. Nothing here waits, so this queue stays short.
 */
final class MissedEvents extends SparkListener {
  static final String QUEUE = "xtable";
  private static final String SHARED_QUEUE = "shared";

  /** An event keeps its query's plans in memory, so past this many they are replayed at once. */
  private static final int MOST_AWAITING_SWEEP = 100;

  private final Triggers triggers;
  private final FailureBarrier barrier;
  private final ToLongFunction<String> dropsOfQueue;
  private final Consumer<SparkListenerEvent> replay;
  private final Runnable onApplicationEnd;
  private final Set<SparkListenerEvent> delivered = Collections.newSetFromMap(new WeakHashMap<>());
  private final Set<SparkListenerEvent> undelivered = new LinkedHashSet<>();
  private final CountDownLatch sawEnd = new CountDownLatch(1);
  private long ownDropsSeen;

  MissedEvents(
      Triggers triggers,
      FailureBarrier barrier,
      ToLongFunction<String> dropsOfQueue,
      Consumer<SparkListenerEvent> replay,
      Runnable onApplicationEnd) {
    this.triggers = triggers;
    this.barrier = barrier;
    this.dropsOfQueue = dropsOfQueue;
    this.replay = replay;
    this.onApplicationEnd = onApplicationEnd;
  }

  /** To be called after each event that the shared queue does deliver has been handled. */
  synchronized void delivered(SparkListenerEvent event) {
    if (SparkEvents.mayTellOfWrite(event) && !undelivered.remove(event)) {
      delivered.add(event);
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    barrier.run(
        "keep track of events",
        () -> {
          if (SparkEvents.mayTellOfWrite(event)) {
            int waiting = keep(event);
            if (waiting > 0 && sharedQueueHasDropped()) {
              triggers.scheduleSweep();
              if (waiting > MOST_AWAITING_SWEEP) {
                replayUndelivered();
              }
            }
          }
        });
  }

  private synchronized int keep(SparkListenerEvent event) {
    if (!delivered.remove(event)) {
      undelivered.add(event);
    }
    return undelivered.size();
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd event) {
    ifDropped("schedule a sweep", triggers::scheduleSweep);
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd event) {
    sawEnd.countDown();
    ifDropped("finish its syncs", onApplicationEnd);
  }

  private void ifDropped(String what, Runnable action) {
    barrier.run(
        what,
        () -> {
          if (sharedQueueHasDropped()) {
            action.run();
          }
        });
  }

  /** Waits until this queue has seen the application's end, if the shared queue dropped events. */
  void awaitEnd(Duration limit) throws InterruptedException {
    if (sharedQueueHasDropped()
        && dropsOfQueue.applyAsLong(QUEUE) == 0
        && !sawEnd.await(limit.toMillis(), TimeUnit.MILLISECONDS)) {
      triggers.eventsLost();
    }
  }

  /** Replays the events that the shared queue dropped. Runs at the start of each sweep. */
  void recoverIfDropped() {
    if (sharedQueueHasDropped()) {
      replayUndelivered();
      if (ownQueueHasDroppedMore()) {
        triggers.eventsLost();
      }
    }
  }

  /** At exit, this also recovers events from a shared queue that a job's listener has blocked. */
  void replayUndelivered() {
    List<SparkListenerEvent> events;
    synchronized (this) {
      events = new ArrayList<>(undelivered);
      undelivered.clear();
    }
    events.forEach(replay);
  }

  private boolean sharedQueueHasDropped() {
    return dropsOfQueue.applyAsLong(SHARED_QUEUE) > 0;
  }

  private synchronized boolean ownQueueHasDroppedMore() {
    long before = ownDropsSeen;
    ownDropsSeen = dropsOfQueue.applyAsLong(QUEUE);
    return ownDropsSeen > before;
  }
}
