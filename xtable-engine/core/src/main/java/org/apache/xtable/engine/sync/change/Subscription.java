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
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.parallel.Parallel;
import org.jspecify.annotations.Nullable;

/**
 * One mirror's request for files, and the queue through which they reach it. The source's thread
 * fills the queue a few batches ahead, and the mirror's thread empties it.
 */
final class Subscription {
  private static final int BATCH_FILES = 256;
  private static final long BATCH_BYTES = 2 << 20;
  private static final int BATCHES_AHEAD = 8;

  /** Besides those in the queue, one batch is being filled and one is being taken. */
  private static final int BATCHES_IN_MEMORY = BATCHES_AHEAD + 2;

  private final MemoryAccount memory;
  private final Query query;

  /** Runs if the source's thread is interrupted. */
  private final Runnable onInterrupt;

  /** An empty batch marks the end. */
  private final BlockingQueue<Queue<Consumer<FileChangeSink>>> batches =
      new ArrayBlockingQueue<>(BATCHES_AHEAD);

  private Queue<Consumer<FileChangeSink>> filling = new ArrayDeque<>();
  private long roomInBatch;
  private @Nullable FileChangeSink directSink;
  private boolean hasEnded;
  private volatile @Nullable Throwable sourceFailure;
  private volatile @Nullable Throwable mirrorFailure;

  Subscription(MemoryAccount memory, Query query, Runnable onInterrupt) {
    this.onInterrupt = onInterrupt;
    this.memory = memory;
    this.query = query;
  }

  Query query() {
    return query;
  }

  /** Has the thread that puts a file call the sink itself. */
  void bypassQueue(FileChangeSink sink) {
    directSink = sink;
  }

  /** Queues the query's listing as it is, with no footer read. */
  void putListing() {
    try {
      query.reading().accept(SplitSink.onlyAdds(this::putFile));
      end(null);
    } catch (Throwable failure) {
      end(failure);
    }
  }

  private void putFile(DataFile file) {
    if (isCancelled()) {
      throw new CancellationException("The mirror needs no more files");
    }
    put(sink -> sink.add(file), file.heapBytes());
  }

  /** Whether the mirror has stopped taking files. */
  boolean isCancelled() {
    return mirrorFailure != null;
  }

  /** Queues one call of the sink, which keeps this many bytes of the heap until it is taken. */
  void put(Consumer<FileChangeSink> call, long bytes) {
    if (directSink != null) {
      deliver(call, directSink);
      return;
    }
    if (filling.isEmpty()) {
      roomInBatch = memory.lend(this, BATCHES_IN_MEMORY * BATCH_BYTES) / BATCHES_IN_MEMORY;
    }
    filling.add(call);
    roomInBatch -= bytes;
    if (filling.size() == BATCH_FILES || roomInBatch <= 0) {
      handOver();
    }
  }

  boolean hasEnded() {
    return hasEnded;
  }

  /** Marks the end of the files, or a failure to read one. Only the first call counts. */
  void end(@Nullable Throwable failure) {
    if (hasEnded) {
      return;
    }
    sourceFailure = failure;
    if (SourceThread.isInterrupt(failure)) {
      onInterrupt.run();
    }
    if (!filling.isEmpty()) {
      handOver();
    }
    if (directSink == null) {
      handOver();
    }
    hasEnded = true;
  }

  private void handOver() {
    while (true) {
      try {
        batches.put(filling);
        filling = new ArrayDeque<>();
        return;
      } catch (InterruptedException e) {
        onInterrupt.run();
      }
    }
  }

  /** Goes on to the end even after a failure, so that the source's thread is never left waiting. */
  void takeAll(FileChangeSink sink) {
    boolean interrupted = false;
    while (true) {
      try {
        Queue<Consumer<FileChangeSink>> batch = batches.take();
        if (batch.isEmpty()) {
          break;
        }
        while (!batch.isEmpty()) {
          deliver(batch.remove(), sink);
        }
      } catch (InterruptedException e) {
        interrupted = true;
        mirrorFailure = new CancellationException("The sync was interrupted");
      }
    }
    memory.release(this);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    rethrowFailure();
  }

  private void deliver(Consumer<FileChangeSink> call, FileChangeSink sink) {
    try {
      if (!isCancelled()) {
        call.accept(sink);
      }
    } catch (Throwable problem) {
      mirrorFailure = problem;
    }
  }

  /** The mirror's failure comes first, as it arose from an earlier file. */
  void rethrowFailure() {
    Optional.ofNullable(isCancelled() ? mirrorFailure : sourceFailure).ifPresent(Parallel::rethrow);
  }
}
