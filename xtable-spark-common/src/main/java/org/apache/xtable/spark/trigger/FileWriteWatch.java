package org.apache.xtable.spark.trigger;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.compatibility.SparkAdapter;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.SourceTable;
import org.apache.xtable.spark.table.FileWrite;
import org.apache.xtable.spark.table.FileWrite.Effect;
import org.apache.xtable.spark.table.QueryTables;
import org.jspecify.annotations.Nullable;

/**
 * Tells {@link RunningWrites} of Parquet writes as they start. It listens on our own queue, which
 * never waits, because a query and its job can be looked at only while they run.
 */
final class FileWriteWatch extends SparkListener {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  private final SparkContext context;
  private final SparkAdapter adapter;
  private final RunningWrites running;
  private final Mirrors mirrors;
  private final FailureBarrier barrier;
  private final Runnable onPlanning;

  FileWriteWatch(
      SparkContext context,
      SparkAdapter adapter,
      RunningWrites running,
      Mirrors mirrors,
      FailureBarrier barrier) {
    this.context = context;
    this.adapter = adapter;
    this.running = running;
    this.mirrors = mirrors;
    this.barrier = barrier;
    this.onPlanning = () -> barrier.run("pause its syncs for an overwrite", this::beforeQuery);
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionStart) {
      long id = ((SparkListenerSQLExecutionStart) event).executionId();
      barrier.run("follow a Parquet write", () -> queryStarted(id));
    }
  }

  private void queryStarted(long id) {
    QueryExecution query = SQLExecution.getQueryExecution(id);
    if (query != null) {
      List<FileWrite> writes = adapter.fileWrites(query, false);
      if (!writes.isEmpty()) {
        running.started(query, writes, isRunning(id));
        watchSessionOf(query);
      }
    }
  }

  /** Adds what is known of the partitions. To be called before the tables are synced. */
  void queryEnded(QueryExecution query, QueryTables tables) {
    running.ended(query, tables);
    if (!adapter.fileWrites(query, false).isEmpty()) {
      watchSessionOf(query);
    }
  }

  private void watchSessionOf(QueryExecution query) {
    adapter.beforePlanning(adapter.sessionOf(query), onPlanning);
  }

  @Override
  public void onJobStart(SparkListenerJobStart job) {
    barrier.run("follow a Parquet write", () -> jobStarted(job));
  }

  private void jobStarted(SparkListenerJobStart job) {
    Optional<QueryExecution> query =
        Optional.ofNullable(job.properties())
            .flatMap(given -> idIn(given.getProperty(SQLExecution.EXECUTION_ID_KEY())))
            .map(SQLExecution::getQueryExecution);
    if (query.isPresent()) {
      TaskResults.ofRunningJob(context, job.jobId())
          .ifPresent(results -> running.tasksStarted(query.get(), results));
    }
  }

  /** Runs on the job's own thread, before the query changes anything. */
  private void beforeQuery() throws InterruptedException {
    Optional<Long> id = idIn(context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()));
    QueryExecution query = id.map(SQLExecution::getQueryExecution).orElse(null);
    if (query == null || running.isPlanned(query)) {
      return;
    }
    List<FileWrite> writes = adapter.fileWrites(query, true);
    if (writes.isEmpty()) {
      return;
    }
    running.planned(query, writes, isRunning(id.get()));
    for (FileWrite write : writes) {
      BooleanSupplier asLongAs =
          write.effect().showsOnlyAtEnd() ? () -> false : isRunning(id.get());
      mirrors.pause(
          table -> table.mayBeChangedBy(write) && clashes(write, table), asLongAs, LONGEST_WAIT);
    }
  }

  /**
   * A sync beside a write that deletes first could mirror the gap, or add a file to a folder that
   * Spark then fails to delete. A Hudi mirror has files in the partitions' folders too.
   */
  private static boolean clashes(FileWrite write, SourceTable table) {
    return write.effect() == Effect.DELETES_FIRST
        || (write.effect() != Effect.ADDS_AT_END && table.targets().contains(TableFormat.HUDI));
  }

  private static Optional<Long> idIn(@Nullable String property) {
    return Optional.ofNullable(property).map(Long::valueOf);
  }

  private static BooleanSupplier isRunning(long id) {
    return () -> SQLExecution.getQueryExecution(id) != null;
  }
}
