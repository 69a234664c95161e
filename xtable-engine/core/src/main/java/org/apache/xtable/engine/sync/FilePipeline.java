package org.apache.xtable.engine.sync;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.storage.Parallel;
import org.jspecify.annotations.Nullable;

/** Reads a version's files on a thread of their own, a few batches ahead of whoever takes them. */
final class FilePipeline {
  private static final int BATCH_FILES = 256;
  private static final int BATCHES_AHEAD = 8;

  /** An empty batch marks the end. */
  private final BlockingQueue<List<DataFile>> batches = new ArrayBlockingQueue<>(BATCHES_AHEAD);

  private List<DataFile> filling = new ArrayList<>();
  private volatile boolean cancelled;
  private volatile @Nullable Throwable failure;

  private FilePipeline() {}

  /** The source is no longer being read when this returns or throws. */
  static void run(SourceVersion version, Consumer<DataFile> action) {
    FilePipeline pipeline = new FilePipeline();
    Thread reader = new Thread(() -> pipeline.produce(version), "xtable-source-reader");
    reader.setDaemon(true);
    reader.start();
    pipeline.consume(action);
  }

  private void produce(SourceVersion version) {
    try {
      version.forEachFile(this::offer);
      handOver();
    } catch (Throwable problem) {
      failure = problem;
    } finally {
      put(List.of());
    }
  }

  private void offer(DataFile file) {
    if (cancelled) {
      throw new CancellationException();
    }
    if (!file.hasMetricsInFooter()) {
      // Parsing them here is the point of the second thread.
      file.metrics();
    }
    filling.add(file);
    if (filling.size() == BATCH_FILES) {
      handOver();
    }
  }

  private void handOver() {
    if (!filling.isEmpty()) {
      put(filling);
      filling = new ArrayList<>();
    }
  }

  private void put(List<DataFile> batch) {
    try {
      batches.put(batch);
    } catch (InterruptedException e) {
      throw new IllegalStateException("Nothing else knows this thread", e);
    }
  }

  private void consume(Consumer<DataFile> action) {
    boolean interrupted = false;
    Throwable problem = null;
    while (true) {
      try {
        List<DataFile> batch = batches.take();
        if (batch.isEmpty()) {
          break;
        }
        if (problem == null) {
          batch.forEach(action);
        }
      } catch (InterruptedException e) {
        interrupted = true;
        problem = new CancellationException("The sync was interrupted");
      } catch (Throwable e) {
        problem = e;
      }
      cancelled = problem != null;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    Optional.ofNullable(problem == null ? failure : problem).ifPresent(Parallel::rethrow);
  }
}
