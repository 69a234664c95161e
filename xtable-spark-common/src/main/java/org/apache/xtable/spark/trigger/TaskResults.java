package org.apache.xtable.spark.trigger;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.datasources.WriteTaskResult;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.interop.ScalaCollections;

/**
 * What the tasks of a file write report to the driver. Only they know which partitions the rows
 * went to, and no event passes that on, so this reads the array in which the write collects them.
 */
final class TaskResults {
  private final WriteTaskResult[] byTask;

  TaskResults(WriteTaskResult[] byTask) {
    this.byTask = byTask;
  }

  /** Empty if the job writes no files, has ended already, or keeps its results in another way. */
  static Optional<TaskResults> ofRunningJob(SparkContext context, int jobId) {
    Optional<?> jobs =
        Fields.read(context.dagScheduler(), "jobIdToActiveJob", scala.collection.Map.class);
    return jobs.map(all -> Fields.unwrap(jobIn(all, jobId)))
        .flatMap(job -> Fields.read(job, "listener", Object.class))
        .flatMap(waiter -> Fields.read(waiter, "resultHandler", Object.class))
        .flatMap(handler -> Fields.captured(handler, WriteTaskResult[].class))
        .map(TaskResults::new);
  }

  /** The scheduler's thread may change the map meanwhile, which at worst hides the job. */
  @SuppressWarnings("unchecked")
  private static Object jobIn(Object jobs, int jobId) {
    return ((scala.collection.Map<Object, Object>) jobs).get(jobId);
  }

  boolean areComplete() {
    return Arrays.stream(byTask).allMatch(Objects::nonNull);
  }

  /** Empty unless every task has finished. */
  Optional<Set<String>> partitions() {
    if (!areComplete()) {
      return Optional.empty();
    }
    Set<String> names = new HashSet<>();
    for (WriteTaskResult task : byTask) {
      names.addAll(ScalaCollections.toJava(task.summary().updatedPartitions()));
    }
    return Optional.of(names);
  }
}
