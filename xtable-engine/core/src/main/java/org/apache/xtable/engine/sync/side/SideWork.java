package org.apache.xtable.engine.sync.side;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.Cluster;
import org.apache.xtable.engine.api.support.Sizes;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.parquet.copy.SideBytes;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.task.DriverRunner;
import org.apache.xtable.engine.task.ExecutorRunner;
import org.apache.xtable.engine.task.TaskRunner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one commit's side files: a few on the driver, and many or large ones on executors. */
final class SideWork {
  private static final Logger LOG = LoggerFactory.getLogger(SideWork.class);

  /** Leaves the other cores of a job's driver to the job. */
  private static final int MOST_FILES_ON_DRIVER = 4;

  private final TableContext table;
  private long bytesSoFar;

  SideWork(TableContext table) {
    this.table = table;
  }

  void write(List<SideFile> files) {
    if (files.isEmpty()) {
      return;
    }
    long bytes = files.stream().mapToLong(file -> file.recipe().bytes()).sum();
    bytesSoFar += bytes;
    boolean isLarge =
        bytesSoFar > table.request().ownSideBytes()
            || files.stream()
                .anyMatch(file -> !table.memory().mayUse(SideBytes.heapBytes(file.recipe())));
    if (isLarge) {
      LOG.info(
          "Writing about {} for {}", Sizes.ofSideFiles(files.size(), bytes), table.spec().name());
    }
    TaskRunner runner =
        table
            .request()
            .cluster()
            .filter(cluster -> isLarge)
            .<TaskRunner>map(
                cluster ->
                    ExecutorRunner.ofLongTasks(cluster, table.storage(), Cluster.Work.SIDE_FILES))
            .orElseGet(() -> new DriverRunner(table.storage()));
    finish(
        runner.submit(new WriteTask(), files.stream().map(WriteTask.Order::new).collect(toList())));
  }

  /** Does whatever no executor has done. */
  private void finish(List<Supplier<Long>> work) {
    int cores = Runtime.getRuntime().availableProcessors();
    boolean sharesDriver = table.request().memoryLimit() != Long.MAX_VALUE;
    // With a spare lane, the cores have work while one file waits for its store.
    int lanes = sharesDriver ? Math.min(MOST_FILES_ON_DRIVER, cores) : cores + 1;
    Thread caller = Thread.currentThread();
    AtomicInteger next = new AtomicInteger();
    Parallel.forEach(
        Collections.nCopies(Math.min(lanes, work.size()), work),
        lane -> {
          try {
            for (int i = next.getAndIncrement(); i < lane.size(); i = next.getAndIncrement()) {
              if (caller.isInterrupted()) {
                throw new CancellationException("The sync was interrupted");
              }
              Object unused = lane.get(i).get();
            }
          } finally {
            next.set(lane.size());
          }
        });
  }
}
