package org.apache.xtable.engine.sync;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.spi.SourceVersion;

/**
 * Finishes the runs of a table's mirrors side by side. They wait for each other, so each needs a
 * thread for certain, which a pool cannot promise. A new thread also has the caller's identity and
 * Spark job group.
 */
final class MirrorThreads {
  private final List<MirrorSync.Run> runs;
  private final SourceReader source;
  private final SourceVersion head;
  private final AtomicReferenceArray<SyncResult> results;
  private final List<Thread> started = new ArrayList<>();

  private MirrorThreads(List<MirrorSync.Run> runs, SourceReader source, SourceVersion head) {
    this.runs = runs;
    this.source = source;
    this.head = head;
    this.results = new AtomicReferenceArray<>(runs.size());
  }

  /** Nothing is still running when this returns or throws. */
  static List<SyncResult> finish(
      List<MirrorSync.Run> runs, SourceReader source, SourceVersion head) {
    return new MirrorThreads(runs, source, head).finishAll();
  }

  private List<SyncResult> finishAll() {
    try {
      // In turn, so that all mirrors are counted before any asks for files.
      source.inTurn(() -> IntStream.range(0, runs.size()).forEach(this::start));
    } finally {
      joinAll();
    }
    return IntStream.range(0, runs.size())
        .mapToObj(index -> requireNonNull(results.get(index), "A mirror's thread has died"))
        .collect(toList());
  }

  private void start(int index) {
    if (runs.size() == 1) {
      source.reads().join(Thread.currentThread());
      finish(index);
      return;
    }
    Thread thread = new Thread(() -> source.inTurn(() -> finish(index)), "xtable-mirror");
    thread.setDaemon(true);
    thread.start();
    started.add(thread);
    source.reads().join(thread);
  }

  private void finish(int index) {
    try {
      results.set(index, runs.get(index).finish(source, head));
    } finally {
      source.reads().leave();
    }
  }

  private void joinAll() {
    boolean interrupted = false;
    for (Thread thread : started) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
          started.forEach(Thread::interrupt);
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
