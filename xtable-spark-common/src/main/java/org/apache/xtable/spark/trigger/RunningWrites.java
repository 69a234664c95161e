package org.apache.xtable.spark.trigger;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.xtable.spark.sync.SourceTable;
import org.apache.xtable.spark.table.FileWrite;
import org.apache.xtable.spark.table.FileWrite.Effect;
import org.apache.xtable.spark.table.QueryTables;
import org.apache.xtable.spark.table.WrittenPartitions;

/**
 * This driver's writes of plain Parquet files whose end has not been reported yet. A folder has no
 * commits, so only they tell whether it holds half of a write, and which partitions have changed.
 */
final class RunningWrites {
  /** The keys are Spark's objects for the queries, so a query is forgotten when Spark drops it. */
  private final Map<Object, Query> queries = new WeakHashMap<>();

  private boolean isExiting;

  /** Takes what the job's own thread found in a plan, which wins over what an event tells. */
  synchronized void planned(Object query, List<FileWrite> writes, BooleanSupplier isRunning) {
    Query state = stateOf(query);
    state.writes = writes;
    state.isRunning = isRunning;
    state.isPlanned = true;
  }

  synchronized boolean isPlanned(Object query) {
    return queries.containsKey(query) && stateOf(query).isPlanned;
  }

  synchronized void started(Object query, List<FileWrite> writes, BooleanSupplier isRunning) {
    Query state = stateOf(query);
    if (!state.isPlanned) {
      state.writes = writes;
      state.isRunning = isRunning;
    }
  }

  synchronized void tasksStarted(Object query, TaskResults results) {
    stateOf(query).tasks = Optional.of(results);
  }

  /** Tells the query's tables which of their partitions it wrote, as far as that is known. */
  synchronized void ended(Object query, QueryTables tables) {
    if (!tables.written().isEmpty()) {
      Query state = stateOf(query);
      state.isReported = true;
      state.writes.forEach(write -> tables.narrow(write.table(), state.partitionsOf(write)));
    }
  }

  /** From now on a write may never end, so a sync is left only to one that has deleted files. */
  synchronized void beginExit() {
    isExiting = true;
  }

  /** Whether a sync should be left to the end of a write that has begun to change the table. */
  synchronized boolean isHalfWritten(SourceTable table) {
    Predicate<Effect> shows =
        effect -> isExiting ? effect == Effect.DELETES_FIRST : !effect.showsOnlyAtEnd();
    return unreported()
        .filter(query -> query.isRunning.getAsBoolean())
        .anyMatch(
            query ->
                query
                    .writesTo(table)
                    .anyMatch(
                        write -> shows.test(write.effect()) || (!isExiting && query.commits())));
  }

  /** Whether a write has begun whose end will bring another sync. */
  synchronized boolean hasUnreported(SourceTable table) {
    return unreported().anyMatch(query -> query.writesTo(table).findAny().isPresent());
  }

  /**
   * The partitions of writes that have finished, but whose events are still on their way. A sync
   * that left them out could find such a write in some partitions and miss it in others.
   */
  synchronized WrittenPartitions finishedIn(SourceTable table) {
    return unreported()
        .filter(query -> !query.isRunning.getAsBoolean())
        .flatMap(
            query ->
                query
                    .writesTo(table)
                    .map(write -> table.partitionsBehind(write.table(), query.partitionsOf(write))))
        .reduce(WrittenPartitions.NONE, WrittenPartitions::and);
  }

  private Stream<Query> unreported() {
    return queries.values().stream().filter(query -> !query.isReported);
  }

  private Query stateOf(Object query) {
    return queries.computeIfAbsent(query, absent -> new Query());
  }

  /** What is known of one query. The facts come from three threads, in any order. */
  private static final class Query {
    private List<FileWrite> writes = Collections.emptyList();
    private BooleanSupplier isRunning = () -> false;
    private Optional<TaskResults> tasks = Optional.empty();
    private boolean isPlanned;
    private boolean isReported;

    Stream<FileWrite> writesTo(SourceTable table) {
      return writes.stream().filter(table::isChangedBy);
    }

    boolean commits() {
      return tasks.filter(TaskResults::areComplete).isPresent();
    }

    WrittenPartitions partitionsOf(FileWrite write) {
      return tasks.flatMap(TaskResults::partitions).map(write::partitions).orElse(write.atMost());
    }
  }
}
