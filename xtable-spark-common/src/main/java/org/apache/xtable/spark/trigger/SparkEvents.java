package org.apache.xtable.spark.trigger;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import org.apache.spark.sql.streaming.StreamingQueryListener.QueryProgressEvent;
import org.apache.spark.sql.streaming.StreamingQueryListener.QueryTerminatedEvent;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.apache.xtable.spark.compatibility.SparkAdapter;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.SparkJobSession;
import org.apache.xtable.spark.table.QueryTables;

/** The listener on a SparkContext's shared queue, where it sees the queries of every session. */
final class SparkEvents extends SparkListener {
  /** Delta's DeltaTable API runs these without a command, so only their call site shows them. */
  private static final Pattern WRITING_CALL_SITE =
      Pattern.compile("\\.delta\\.commands\\.(?:VacuumCommand|MergeIntoCommand)");

  private final Triggers triggers;
  private final SparkAdapter adapter;
  private final ClassLoader jobLoader;
  private final FailureBarrier barrier;
  private final DropWatch drops;
  private final FileWriteWatch fileWrites;
  private final Consumer<SparkListenerEvent> onDelivery;
  private final FailureBarrier.Action onApplicationEnd;
  private final Set<Long> runningQueries = ConcurrentHashMap.newKeySet();
  private WeakReference<QueryExecution> lastEnded = new WeakReference<>(null);
  private boolean lastEndCameFromBus;
  private long lagMillis;

  SparkEvents(
      Triggers triggers,
      SparkAdapter adapter,
      ClassLoader jobLoader,
      FailureBarrier barrier,
      DropWatch drops,
      FileWriteWatch fileWrites,
      Consumer<SparkListenerEvent> onDelivery,
      FailureBarrier.Action onApplicationEnd) {
    this.onDelivery = onDelivery;
    this.triggers = triggers;
    this.adapter = adapter;
    this.jobLoader = jobLoader;
    this.barrier = barrier;
    this.drops = drops;
    this.fileWrites = fileWrites;
    this.onApplicationEnd = onApplicationEnd;
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd event) {
    barrier.run("schedule a sweep", triggers::scheduleSweep);
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd event) {
    barrier.run("finish its syncs", onApplicationEnd);
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    barrier.run("tell which tables a query wrote", () -> dispatch(event));
    barrier.run("keep track of events", () -> onDelivery.accept(event));
  }

  boolean hasRunningQueries() {
    return !runningQueries.isEmpty();
  }

  static boolean mayTellOfWrite(SparkListenerEvent event) {
    return event instanceof SparkListenerSQLExecutionEnd
        || event instanceof QueryProgressEvent
        || hasWritingCallSite(event);
  }

  private static boolean hasWritingCallSite(SparkListenerEvent event) {
    return event instanceof SparkListenerSQLExecutionStart
        && WRITING_CALL_SITE
            .matcher(String.valueOf(((SparkListenerSQLExecutionStart) event).details()))
            .find();
  }

  /** Handles an event that the shared queue has not delivered. Any thread may call it. */
  void replay(SparkListenerEvent event) {
    barrier.run(
        "tell which tables a query wrote",
        () -> {
          if (event instanceof SparkListenerSQLExecutionEnd) {
            SparkListenerSQLExecutionEnd end = (SparkListenerSQLExecutionEnd) event;
            runningQueries.remove(end.executionId());
            if (end.qe() != null) {
              reportWrites(end.qe(), end.executionFailure().isDefined(), Duration.ZERO);
            }
          } else if (event instanceof QueryProgressEvent) {
            microBatchEnded((QueryProgressEvent) event, Duration.ZERO);
          } else {
            triggers.unattributedWrite();
          }
        });
  }

  private void microBatchEnded(QueryProgressEvent event, Duration longestWait)
      throws InterruptedException {
    StreamingQueryProgress progress = event.progress();
    triggers.microBatchEnded(progress.runId(), progress.sink().description(), longestWait);
  }

  private void dispatch(SparkListenerEvent event) throws InterruptedException {
    if (event instanceof SparkListenerSQLExecutionStart) {
      queryStarted((SparkListenerSQLExecutionStart) event);
    } else if (event instanceof SparkListenerSQLExecutionEnd) {
      SparkListenerSQLExecutionEnd end = (SparkListenerSQLExecutionEnd) event;
      runningQueries.remove(end.executionId());
      if (end.qe() != null) {
        queryEnded(end.qe(), end.executionFailure().isDefined(), true);
      }
    } else if (event instanceof QueryProgressEvent) {
      microBatchEnded((QueryProgressEvent) event, longestWait());
    } else if (event instanceof QueryTerminatedEvent) {
      triggers.streamEnded(((QueryTerminatedEvent) event).runId());
    }
  }

  private void queryStarted(SparkListenerSQLExecutionStart start) {
    lagMillis = Math.max(0, System.currentTimeMillis() - start.time());
    lastEnded.clear();
    runningQueries.add(start.executionId());
    if (hasWritingCallSite(start)) {
      triggers.unattributedWrite();
    }
    QueryExecution query = SQLExecution.getQueryExecution(start.executionId());
    if (query != null && !triggers.isWarmedUp()) {
      triggers.queryStarted(inspect(query.logical(), query), sessionOf(query));
    }
  }

  void querySucceeded(QueryExecution query) throws InterruptedException {
    queryEnded(query, false, false);
  }

  /**
   * Handles a query's end once, though both the bus and {@code XTableSyncListener} report it. Two
   * reports from the bus are two ends, because Delta's sink runs the same query before its commit
   * and again around it.
   */
  @SuppressWarnings("ReferenceEquality")
  private void queryEnded(QueryExecution query, boolean failed, boolean fromBus)
      throws InterruptedException {
    if (lastEnded.get() == query && lastEndCameFromBus != fromBus) {
      lastEnded.clear();
      return;
    }
    lastEnded = new WeakReference<>(query);
    lastEndCameFromBus = fromBus;
    reportWrites(query, failed, longestWait());
  }

  private void reportWrites(QueryExecution query, boolean failed, Duration longestWait)
      throws InterruptedException {
    // A failed write may have committed. Asking for its analyzed plan could fail again.
    LogicalPlan plan = failed ? query.logical() : query.analyzed();
    QueryTables tables = inspect(plan, query);
    barrier.run("follow a Parquet write", () -> fileWrites.queryEnded(query, tables));
    triggers.queryEnded(tables, sessionOf(query), longestWait);
  }

  private QueryTables inspect(LogicalPlan plan, QueryExecution query) {
    QueryTables tables = adapter.inspect(plan, query);
    barrier.run(
        "watch the session catalog", () -> drops.watchIfUsed(adapter.sessionOf(query), tables));
    return tables;
  }

  /** Runs on the job's own thread, and so does not wait for the sync. */
  void ranDuringAnalysis(SparkSession session, QueryTables tables) throws InterruptedException {
    triggers.queryEnded(tables, new SparkJobSession(session, adapter, jobLoader), Duration.ZERO);
  }

  /** Shortens the wait by how far the bus is behind already, so that waits do not add up. */
  private Duration longestWait() {
    return Triggers.LONGEST_WAIT.minusMillis(lagMillis);
  }

  private JobSession sessionOf(QueryExecution query) {
    return new SparkJobSession(adapter.sessionOf(query), adapter, jobLoader);
  }
}
