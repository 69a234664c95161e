package org.apache.xtable.spark.sync;

import java.io.IOException;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.xtable.engine.api.ContextLoader;
import org.apache.xtable.engine.api.FooterBytes;
import org.apache.xtable.engine.api.FooterWorkers;

/** Reads footers in a Spark job. Executors only fetch bytes, so they never load the engine. */
final class ExecutorFooters implements FooterWorkers {
  private static final int MIN_FILES_PER_TASK = 8;
  private static final int READS_AT_ONCE = 16;

  private final JavaSparkContext context;
  private final SerializableConfiguration hadoop;

  ExecutorFooters(JavaSparkContext context, Configuration hadoop) {
    this.context = context;
    this.hadoop = new SerializableConfiguration(hadoop);
  }

  @Override
  public Map<String, byte[]> read(Map<String, Long> sizesByPath) {
    List<Map.Entry<String, Long>> files = new ArrayList<>();
    sizesByPath.forEach((path, size) -> files.add(new SimpleImmutableEntry<>(path, size)));
    int tasks =
        Math.max(1, Math.min(context.defaultParallelism(), files.size() / MIN_FILES_PER_TASK));
    SerializableConfiguration settings = hadoop;
    List<byte[]> footers =
        inJobsLoader(
            () ->
                context
                    .parallelize(files, tasks)
                    .mapPartitions(part -> footers(settings.value(), part))
                    .collect());
    Map<String, byte[]> byPath = new HashMap<>();
    for (int i = 0; i < files.size(); i++) {
      if (footers.get(i).length > 0) {
        byPath.put(files.get(i).getKey(), footers.get(i));
      }
    }
    return byPath;
  }

  /** The engine calls with its own loader as the thread's, which hides Spark's Jackson. */
  private static <T> T inJobsLoader(Supplier<T> action) {
    return new ContextLoader(ExecutorFooters.class.getClassLoader())
        .call(
            () -> {
              try {
                return action.get();
              } catch (Exception undeclared) {
                if (undeclared instanceof InterruptedException) {
                  Thread.currentThread().interrupt();
                }
                throw new IllegalStateException(
                    "The Spark job that reads footers failed", undeclared);
              }
            });
  }

  /**
   * A task spends its time waiting for the store, so it reads as many at once as the driver does.
   */
  private static Iterator<byte[]> footers(
      Configuration hadoop, Iterator<Map.Entry<String, Long>> files)
      throws InterruptedException, ExecutionException {
    List<Callable<byte[]>> reads = new ArrayList<>();
    files.forEachRemaining(file -> reads.add(() -> footer(hadoop, file.getKey(), file.getValue())));
    ExecutorService threads = Executors.newFixedThreadPool(READS_AT_ONCE);
    try {
      List<byte[]> footers = new ArrayList<>();
      for (Future<byte[]> read : threads.invokeAll(reads)) {
        footers.add(read.get());
      }
      return footers.iterator();
    } finally {
      threads.shutdownNow();
    }
  }

  /** Empty on a failure, which the driver then meets and words itself. */
  private static byte[] footer(Configuration hadoop, String file, long size) {
    Path path = new Path(file);
    try (FSDataInputStream input = path.getFileSystem(hadoop).open(path)) {
      return FooterBytes.read(input::readFully, size);
    } catch (IOException e) {
      return new byte[0];
    }
  }
}
