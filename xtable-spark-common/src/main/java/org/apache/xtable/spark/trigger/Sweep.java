package org.apache.xtable.spark.trigger;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.table.QueryTables;
import org.apache.xtable.spark.table.TableAddress;

/** Catches the commits that raise no usable event, by syncing tables again after Spark jobs. */
final class Sweep {
  private final SyncDispatcher dispatcher;
  private final Scheduler scheduler;
  private final FailureBarrier barrier;
  private final Duration interval;
  private final RecentMap<TableAddress, JobSession> tablesRead = new RecentMap<>(1000);
  private final AtomicBoolean sawUnattributedWrite = new AtomicBoolean();
  private volatile JobSession latestSession;
  private volatile Runnable firstStep = () -> {};
  private boolean scheduled;
  private boolean requestedAgain;

  Sweep(
      SyncDispatcher dispatcher, Scheduler scheduler, FailureBarrier barrier, JobSession context) {
    this.dispatcher = dispatcher;
    this.scheduler = scheduler;
    this.barrier = barrier;
    this.interval = context.settings().get(Settings.SWEEP_INTERVAL);
    this.latestSession = context;
  }

  void observe(QueryTables tables, JobSession session) {
    latestSession = session;
    tables.read().forEach(table -> tablesRead.put(table, session));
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

  /** Sweeps a whole interval after the latest request, because a commit follows its last job. */
  synchronized void schedule() {
    requestedAgain = scheduled;
    if (!scheduled) {
      scheduled = true;
      scheduler.after(interval, this::runScheduled);
    }
  }

  private void runScheduled() {
    barrier.run("sweep", this::run);
    synchronized (this) {
      scheduled = false;
      if (requestedAgain) {
        schedule();
      }
    }
  }

  void beginWith(Runnable step) {
    firstStep = step;
  }

  void run() {
    barrier.run("look for dropped events", firstStep::run);
    dispatcher.syncAllAgain();
    if (sawUnattributedWrite.getAndSet(false)) {
      for (Map.Entry<TableAddress, JobSession> read : tablesRead.snapshot().entrySet()) {
        tablesRead.remove(read.getKey());
        dispatcher.mayHaveChanged(read.getKey(), read.getValue());
      }
    }
    JobSession session = latestSession;
    for (TableAddress table : dispatcher.settingsOf(session).sweptTables()) {
      dispatcher.mayHaveChanged(table, session);
    }
  }
}
