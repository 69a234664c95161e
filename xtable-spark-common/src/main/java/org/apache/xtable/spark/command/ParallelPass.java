package org.apache.xtable.spark.command;

import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.xtable.spark.interop.HadoopUser;
import org.apache.xtable.spark.sync.SyncLog;

/** Works once through a list of tables, several at a time, and tells how far it has come. */
public final class ParallelPass {
  public static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(10);
  private static final int NAMED_IN_PROGRESS = 3;

  private final int parallelism;
  private final Duration progressInterval;
  private final Consumer<String> progress;

  public ParallelPass(int parallelism, Duration progressInterval, Consumer<String> progress) {
    this.parallelism = parallelism;
    this.progressInterval = progressInterval;
    this.progress = progress;
  }

  /**
   * Returns the results in the order of the tables. The work must catch its own failures.
   *
   * @param done what to call a table that is through, such as "found"
   */
  <T, R> List<R> run(List<T> tables, Function<T, R> work, String done, Predicate<R> hasFailed)
      throws InterruptedException {
    Set<T> running = ConcurrentHashMap.newKeySet();
    ExecutorService pool = Executors.newFixedThreadPool(parallelism, ParallelPass::daemon);
    try {
      List<CompletableFuture<R>> results = new ArrayList<>();
      for (T table : tables) {
        Supplier<R> attempt =
            () -> {
              running.add(table);
              try {
                return work.apply(table);
              } finally {
                running.remove(table);
              }
            };
        results.add(CompletableFuture.supplyAsync(attempt, pool));
      }
      pool.shutdown();
      long start = System.nanoTime();
      while (!pool.awaitTermination(progressInterval.toNanos(), TimeUnit.NANOSECONDS)) {
        List<R> finished =
            results.stream().filter(Future::isDone).map(CompletableFuture::join).collect(toList());
        progress.accept(
            SyncLog.oneLine(
                String.format(
                    "After %s s: %s of %s tables %s, %s failed, working on %s",
                    TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start),
                    finished.size(),
                    tables.size(),
                    done,
                    finished.stream().filter(hasFailed).count(),
                    running.stream().limit(NAMED_IN_PROGRESS).collect(toList()))));
      }
      return results.stream().map(CompletableFuture::join).collect(toList());
    } finally {
      pool.shutdownNow();
    }
  }

  /** The caller's thread makes each one, so it has the caller's class loader and job group. */
  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(HadoopUser.ofThisThread().carriedInto(work), "xtable-command");
    thread.setDaemon(true);
    return thread;
  }
}
