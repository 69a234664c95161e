package org.apache.xtable.spark.trigger;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.settings.Declaration;
import org.apache.xtable.spark.settings.JobSettings;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.Patterns;
import org.apache.xtable.spark.sync.SyncLog;
import org.apache.xtable.spark.table.QueryTables;
import org.apache.xtable.spark.table.TableAddress;
import org.jspecify.annotations.Nullable;

/** Decides when to sync, from what the job does. Knows nothing of Spark's classes. */
final class Triggers {
  /** How far we ever let Spark's listener bus fall behind. */
  static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  private final Mirrors mirrors;
  private final SyncLog log;
  private final FailureBarrier barrier;
  private final Scheduler scheduler;
  private final RunningWrites writes = new RunningWrites();
  private final SyncDispatcher dispatcher;
  private final Sweep sweep;
  private final Duration exitTimeout;
  private final RecentMap<UUID, JobSession> streamSessions = new RecentMap<>(1000);
  private final RecentMap<UUID, Boolean> streamsWithKnownSink = new RecentMap<>(1000);
  private final AtomicBoolean activeSinceDrain = new AtomicBoolean();
  private final AtomicBoolean warmedUp = new AtomicBoolean();
  private volatile @Nullable Long exitDeadline;

  Triggers(JobSession context, Mirrors mirrors, SyncLog log, Duration firstBackoff) {
    JobSettings settings = context.settings();
    this.mirrors = mirrors;
    this.log = log;
    this.barrier = new FailureBarrier(log);
    this.scheduler =
        new Scheduler(settings.get(Settings.THREADS), firstBackoff, context.classLoader());
    this.dispatcher = new SyncDispatcher(scheduler, mirrors, writes, log);
    this.sweep = new Sweep(dispatcher, scheduler, barrier, context);
    this.exitTimeout = settings.get(Settings.EXIT_TIMEOUT);
  }

  RunningWrites writes() {
    return writes;
  }

  boolean isWarmedUp() {
    return warmedUp.get();
  }

  /** Loads the engine in the background while the job's first write runs. */
  void queryStarted(QueryTables query, JobSession session) {
    if (query.written().isEmpty()) {
      return;
    }
    JobSettings settings = dispatcher.settingsOf(session);
    boolean isPlain = query.written().stream().allMatch(TableAddress::isPlainFiles);
    boolean wanted =
        settings.get(Settings.ENABLED)
            && settings.declarations().stream()
                .anyMatch(table -> !isPlain || settings.isSetToParquet(table));
    if (wanted && !warmedUp.getAndSet(true)) {
      scheduler.after(Duration.ZERO, () -> barrier.run("load its engine", mirrors::warmUp));
    }
  }

  /** Syncs what a query wrote. In synchronous mode, waits for that up to {@code longestWait}. */
  void queryEnded(QueryTables query, JobSession session, Duration longestWait)
      throws InterruptedException {
    sweep.observe(query, session);
    query.streamRun().ifPresent(run -> streamSessions.put(run, session));
    if (query.redefinesTables()) {
      dispatcher.forgetLookups();
    }
    if (query.hasUnattributedWrite()) {
      unattributedWrite();
    }
    if (!query.written().isEmpty()) {
      query.streamRun().ifPresent(run -> streamsWithKnownSink.put(run, true));
      written(query, session, longestWait);
    }
  }

  void microBatchEnded(UUID run, String sinkDescription, Duration longestWait)
      throws InterruptedException {
    Optional<TableAddress> sink = SparkFormats.tableOfSink(sinkDescription);
    if (sink.isPresent() && !streamsWithKnownSink.get(run).isPresent()) {
      JobSession session = streamSessions.get(run).orElseGet(sweep::latestSession);
      QueryTables batch = new QueryTables();
      batch.wrote(sink.get());
      written(batch, session, longestWait);
    }
    if (sweep.awaitsUnattributedWrite()) {
      sweep.run();
    }
  }

  void streamEnded(UUID run) {
    streamSessions.remove(run);
    streamsWithKnownSink.remove(run);
  }

  void unattributedWrite() {
    sweep.markUnattributedWrite();
    scheduleSweep();
  }

  void scheduleSweep() {
    activeSinceDrain.set(true);
    sweep.schedule();
  }

  /** Runs the action at the start of each sweep. */
  void beforeEachSweep(Runnable action) {
    sweep.beginWith(action);
  }

  /** Both of Spark's queues dropped events, so the job may have written any table. */
  void eventsLost() {
    JobSession session = sweep.latestSession();
    log.problem(
        "Spark dropped events from XTable's own queue, so every listed table is synced. A table that only a pattern of names or a property declares may wait for its next write. Raise "
            + DriverRuntime.QUEUE_CAPACITY
            + ".");
    activeSinceDrain.set(true);
    syncDeclaredTables();
    for (Declaration declaration : session.settings().declarations()) {
      if (declaration.address().isPattern() && !declaration.address().name().isPresent()) {
        Patterns.matching(declaration.address(), session).stream()
            .filter(
                folder ->
                    session.settings().isSetToParquet(declaration)
                        || SparkFormats.hasMetadata(
                            new Path(folder.toString()),
                            session.hadoopConfiguration(),
                            format -> true))
            .forEach(table -> dispatcher.mayHaveChanged(table, session));
      }
    }
  }

  /** Syncs every table that is declared without a pattern, after a write to an unknown table. */
  void syncDeclaredTables() {
    JobSession session = sweep.latestSession();
    for (Declaration declaration : session.settings().declarations()) {
      if (!declaration.address().isPattern()) {
        activeSinceDrain.set(true);
        dispatcher.mayHaveChanged(declaration.address(), session);
      }
    }
  }

  private void written(QueryTables query, JobSession session, Duration longestWait)
      throws InterruptedException {
    activeSinceDrain.set(true);
    query
        .written()
        .forEach(table -> dispatcher.mayHaveChanged(table, query.partitionsOf(table), session));
    if (exitDeadline == null
        && longestWait.toMillis() > 0
        && !session.settings().get(Settings.ASYNC)) {
      dispatcher.await(query.written(), System.nanoTime() + longestWait.toNanos());
    }
  }

  /** Fixes the deadline that all drains share. From now on no listener callback waits. */
  synchronized long beginExit() {
    if (exitDeadline == null) {
      exitDeadline = System.nanoTime() + exitTimeout.toNanos();
      writes.beginExit();
    }
    return exitDeadline;
  }

  /** Sweeps, and waits for all syncs. Does nothing if the job did nothing since the last drain. */
  void drain() throws InterruptedException {
    long deadline = beginExit();
    if (!activeSinceDrain.getAndSet(false)) {
      return;
    }
    barrier.run("sweep", sweep::run);
    dispatcher.retryPublications();
    Set<String> leftBehind = scheduler.drain(deadline);
    if (!leftBehind.isEmpty()) {
      String why =
          deadline - System.nanoTime() <= 0
              ? "Their syncs did not succeed within spark.xtable.sync.exitTimeout. Raise that, or end the job with CALL xtable.sync, which waits and has the executors. Any side files that were finished are kept."
              : "Their syncs failed, as logged above.";
      log.problem(
          "The driver is exiting, and the mirrors of these tables are left behind: "
              + String.join(", ", leftBehind)
              + ". "
              + why
              + " The next write, CALL xtable.sync or XTableSparkSync brings them up to date.");
    }
  }

  void close() {
    scheduler.close();
    mirrors.releaseHandles();
    mirrors.history().reset();
  }
}
