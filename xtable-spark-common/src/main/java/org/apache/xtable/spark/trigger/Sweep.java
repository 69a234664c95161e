package org.apache.xtable.spark.trigger;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.xtable.engine.api.RecentMap;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.table.QueryActivity;
import org.apache.xtable.spark.table.TableAddress;

/** Catches the commits that raise no usable event, by hinting tables again after Spark jobs. */
final class Sweep {
  private final Hints hints;
  private final Scheduler scheduler;
  private final Guard guard;
  private final Duration interval;
  private final RecentMap<TableAddress, JobSession> tablesRead = new RecentMap<>(1000);
  private final AtomicBoolean sawUnattributedWrite = new AtomicBoolean();
  private volatile JobSession latestSession;
  private volatile Runnable firstStep = () -> {};
  private boolean scheduled;
  private boolean jobEndedSinceScheduling;

  Sweep(Hints hints, Scheduler scheduler, Guard guard, JobSession context) {
    this.hints = hints;
    this.scheduler = scheduler;
    this.guard = guard;
    this.interval = context.settings().get(Settings.SWEEP_INTERVAL);
    this.latestSession = context;
  }

  void observe(QueryActivity activity, JobSession session) {
    latestSession = session;
    activity.read().forEach(table -> tablesRead.put(table, session));
    if (activity.hasUnattributedWrite()) {
      markUnattributedWrite();
    }
  }

  void markUnattributedWrite() {
    sawUnattributedWrite.set(true);
  }

  boolean awaitsUnattributedWrite() {
    return sawUnattributedWrite.get();
  }

  JobSession latestSession() {
    return latestSession;
  }

  /** A commit comes after its last job, so a sweep follows a whole interval after that job. */
  synchronized void jobEnded() {
    jobEndedSinceScheduling = scheduled;
    if (!scheduled) {
      scheduled = true;
      scheduler.after(interval, this::runScheduled);
    }
  }

  private void runScheduled() {
    guard.run("sweep", this::run);
    synchronized (this) {
      scheduled = false;
      if (jobEndedSinceScheduling) {
        jobEnded();
      }
    }
  }

  void beginWith(Runnable step) {
    firstStep = step;
  }

  void run() {
    guard.run("look for dropped events", firstStep::run);
    hints.repeat();
    if (sawUnattributedWrite.getAndSet(false)) {
      tablesRead
          .snapshot()
          .forEach(
              (table, session) -> {
                tablesRead.remove(table);
                hints.hint(table, session);
              });
    }
    JobSession session = latestSession;
    hints.settingsOf(session).sweptTables().forEach(table -> hints.hint(table, session));
  }
}
