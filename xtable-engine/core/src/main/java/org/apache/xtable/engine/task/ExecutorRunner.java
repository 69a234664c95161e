package org.apache.xtable.engine.task;

import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.xtable.engine.api.Cluster;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.vended.StorageGrant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs each batch as one Spark job. Where a task throws on an executor, the driver runs it again
 * for that file, so that the caller gets the same hold or error as from a {@link DriverRunner}.
 */
public final class ExecutorRunner implements TaskRunner {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorRunner.class);
  private static final int MIN_FILES_PER_PART = 8;

  private final Cluster cluster;
  private final Storage storage;
  private final int fewestPerPart;

  public ExecutorRunner(Cluster cluster, Storage storage) {
    this(cluster, storage, Cluster.Work.FOOTERS, MIN_FILES_PER_PART);
  }

  private ExecutorRunner(Cluster cluster, Storage storage, Cluster.Work work, int fewestPerPart) {
    this.cluster = cluster.forWork(work, storage.tableFolder().name());
    this.storage = storage;
    this.fewestPerPart = fewestPerPart;
  }

  /** A runner for inputs that are each worth a Spark task. */
  public static ExecutorRunner ofLongTasks(Cluster cluster, Storage storage, Cluster.Work work) {
    return new ExecutorRunner(cluster, storage, work, 1);
  }

  @Override
  public <I extends Serializable, R extends Serializable> List<Supplier<R>> submit(
      FileTask<I, R> task, List<I> inputs) {
    List<Supplier<R>> results = new ArrayList<>(new DriverRunner(storage).submit(task, inputs));
    List<Integer> left = IntStream.range(0, inputs.size()).boxed().collect(toList());
    for (boolean isFirst = true; ; isFirst = false) {
      Optional<StorageGrant> before = storage.grant();
      SortedMap<Integer, String> failures = runSome(task, inputs, left, results);
      if (failures.isEmpty()) {
        return results;
      }
      // An executor cannot renew credentials, so what outlasted them goes out again with new ones.
      boolean isStuck = !isFirst && failures.size() == left.size();
      if (isStuck || storage.grant().equals(before)) {
        LOG.warn(
            "Executors failed on {} files of {}, which the driver now tries. The first: {}",
            failures.size(),
            storage.tableFolder(),
            failures.get(failures.firstKey()));
        return results;
      }
      left = new ArrayList<>(failures.keySet());
    }
  }

  /** Sets the results of the inputs at some indexes, and returns why the rest of those failed. */
  private <I extends Serializable, R extends Serializable> SortedMap<Integer, String> runSome(
      FileTask<I, R> task, List<I> inputs, List<Integer> indexes, List<Supplier<R>> results) {
    SortedMap<Integer, String> failures = new TreeMap<>();
    Iterator<Integer> next = indexes.iterator();
    for (byte[] part : runJob(task, indexes.stream().map(inputs::get).collect(toList()))) {
      List<RemoteTask.Answer<R>> answers = RemoteTask.decode(part);
      for (RemoteTask.Answer<R> answer : answers) {
        R result = answer.result;
        if (result == null) {
          failures.put(next.next(), answer.failure);
        } else {
          results.set(next.next(), () -> result);
        }
      }
    }
    return failures;
  }

  /** A job fails when it is cancelled or its executors are lost, which is no fault of a file. */
  private <I extends Serializable> List<byte[]> runJob(FileTask<I, ?> task, List<I> inputs) {
    try {
      return inputs.isEmpty()
          ? List.of()
          : cluster.run(mostParts -> split(task, inputs, mostParts));
    } catch (RuntimeException failure) {
      throw new CannotSyncException(
          "Spark's executors did not finish their part of the sync", failure);
    }
  }

  private <I extends Serializable> List<byte[]> split(
      FileTask<I, ?> task, List<I> inputs, int mostParts) {
    int parts = Math.max(1, Math.min(mostParts, inputs.size() / fewestPerPart));
    List<byte[]> encoded = new ArrayList<>();
    for (int part = 0; part < parts; part++) {
      List<I> files =
          inputs.subList(part * inputs.size() / parts, (part + 1) * inputs.size() / parts);
      encoded.add(RemoteTask.encode(new RemoteTask<>(task, files, storage)));
    }
    return encoded;
  }
}
