package org.apache.xtable.engine.sync.change;

import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.SourceVersion;
import org.jspecify.annotations.Nullable;

/** Reads a version's files on a thread of their own, a few batches ahead of whoever takes them. */
final class FilePipeline {
  private static final int BATCH_FILES = 256;
  private static final int BATCHES_AHEAD = 8;

  /** Besides those in the queue, one batch is being filled and one taken. */
  private static final int BATCHES_HELD = BATCHES_AHEAD + 2;

  private static final long BATCH_BYTES = 2 << 20;

  private final MemoryAccount heap;

  /** An empty batch marks the end. */
  private final BlockingQueue<Queue<DataFile>> batches = new ArrayBlockingQueue<>(BATCHES_AHEAD);

  private Queue<DataFile> filling = new ArrayDeque<>();
  private long roomInBatch;
  private volatile boolean cancelled;
  private volatile @Nullable Throwable failure;

  private FilePipeline(MemoryAccount heap) {
    this.heap = heap;
  }

  /** The source is no longer being read when this returns or throws. */
  static void run(SourceVersion version, MemoryAccount heap, Consumer<DataFile> action) {
    FilePipeline pipeline = new FilePipeline(heap);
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
      put(new ArrayDeque<>());
    }
  }

  private void offer(DataFile file) {
    if (cancelled) {
      throw new CancellationException();
    }
    if (filling.isEmpty()) {
      roomInBatch = heap.lend(this, BATCHES_HELD * BATCH_BYTES) / BATCHES_HELD;
    }
    // This parses the statistics, which is the point of the second thread.
    roomInBatch -= file.heapBytes();
    filling.add(file);
    if (filling.size() == BATCH_FILES || roomInBatch <= 0) {
      handOver();
    }
  }

  private void handOver() {
    if (!filling.isEmpty()) {
      put(filling);
      filling = new ArrayDeque<>();
    }
  }

  private void put(Queue<DataFile> batch) {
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
        Queue<DataFile> batch = batches.take();
        if (batch.isEmpty()) {
          break;
        }
        // A file grows once its footer is read, so none is kept after its turn.
        while (problem == null && !batch.isEmpty()) {
          action.accept(batch.remove());
        }
      } catch (InterruptedException e) {
        interrupted = true;
        problem = new CancellationException("The sync was interrupted");
      } catch (Throwable e) {
        problem = e;
      }
      cancelled = problem != null;
    }
    heap.release(this);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    Optional.ofNullable(problem == null ? failure : problem).ifPresent(Parallel::rethrow);
  }
}
