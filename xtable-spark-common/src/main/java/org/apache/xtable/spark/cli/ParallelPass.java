package org.apache.xtable.spark.cli;

import static java.util.stream.Collectors.toList;

import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.xtable.spark.result.ResultRow;
import org.apache.xtable.spark.settings.Declaration;
import org.apache.xtable.spark.sync.SyncLog;

/** Works once through a list of tables, several at a time. A failing table stops no other. */
final class ParallelPass {

  private final int parallelism;
  private final Duration progressInterval;
  private final PrintStream progress;

  ParallelPass(int parallelism, Duration progressInterval, PrintStream progress) {
    this.parallelism = parallelism;
    this.progressInterval = progressInterval;
    this.progress = progress;
  }

  /** Returns the rows in the order of the tables. */
  List<ResultRow> run(
      List<Declaration> tables,
      Function<Declaration, List<ResultRow>> work,
      BiFunction<String, Throwable, ResultRow> failed)
      throws InterruptedException {
    Set<Declaration> running = ConcurrentHashMap.newKeySet();
    ExecutorService pool = Executors.newFixedThreadPool(parallelism);
    try {
      List<CompletableFuture<List<ResultRow>>> results = new ArrayList<>();
      for (Declaration table : tables) {
        Supplier<List<ResultRow>> attempt =
            () -> {
              running.add(table);
              try {
                return work.apply(table);
              } catch (RuntimeException | Error e) {
                return Collections.singletonList(failed.apply(table.toString(), e));
              } finally {
                running.remove(table);
              }
            };
        results.add(CompletableFuture.supplyAsync(attempt, pool));
      }
      pool.shutdown();
      long start = System.nanoTime();
      while (!pool.awaitTermination(progressInterval.toNanos(), TimeUnit.NANOSECONDS)) {
        long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
        long done = results.stream().filter(Future::isDone).count();
        progress.println(
            SyncLog.oneLine(
                String.format(
                    "After %s s: %s of %s tables done, working on %s",
                    seconds, done, tables.size(), running)));
      }
      return results.stream().flatMap(result -> result.join().stream()).collect(toList());
    } finally {
      pool.shutdownNow();
    }
  }
}
