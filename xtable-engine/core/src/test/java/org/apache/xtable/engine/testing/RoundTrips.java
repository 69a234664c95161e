package org.apache.xtable.engine.testing;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.testing.StoreCall.Verb;
import org.jspecify.annotations.Nullable;

/**
 * Counts the storage calls that some work makes one after another, whatever the machine's load.
 * Each call is held until no thread of the engine can go on. Those held by then are one wave.
 */
public final class RoundTrips {
  /** An object's upload is one request, and so is its download. */
  private static final Set<Verb> PARTS_OF_A_REQUEST = Set.of(Verb.CREATE, Verb.WRITE, Verb.READ);

  /** Has the calls to a {@link SimulatedStore} of objects counted. */
  public static final StoreCall.Hook OF_OBJECTS =
      call -> {
        if (!PARTS_OF_A_REQUEST.contains(call.verb())) {
          String verb = call.verb() == Verb.CLOSE ? "put" : call.verb().name();
          hold(verb.toLowerCase(Locale.ROOT) + " " + call.path());
        }
      };

  private static volatile @Nullable BlockingQueue<HeldCall> held;

  private record HeldCall(String text, CompletableFuture<Boolean> release) {}

  private RoundTrips() {}

  /** Runs the work, and returns the calls of each wave that it waited for. */
  public static synchronized List<List<String>> of(Runnable work) {
    EngineThreads threads = new EngineThreads();
    BlockingQueue<HeldCall> calls = new LinkedBlockingQueue<>();
    held = calls;
    FutureTask<Boolean> task = new FutureTask<>(work, true);
    new Thread(task, EngineThreads.PREFIX + "counted").start();
    List<List<String>> waves = new ArrayList<>();
    threads.awaitAllBlocked();
    while (!task.isDone() || !calls.isEmpty()) {
      List<HeldCall> wave = new ArrayList<>();
      calls.drainTo(wave);
      // One at a time and in a fixed order, so that no race decides what a call finds.
      wave.sort(Comparator.comparing(call -> withoutNumbers(call.text())));
      if (wave.isEmpty()) {
        LockSupport.parkNanos(1_000_000);
        threads.awaitAllBlocked();
      } else if (!task.isDone()) {
        waves.add(wave.stream().map(HeldCall::text).toList());
      }
      for (HeldCall call : wave) {
        call.release().complete(true);
        threads.awaitAllBlocked();
      }
    }
    held = null;
    Parallel.resultOf(task);
    return waves;
  }

  /** Puts a star for what varies in the names of a call. */
  public static String withoutNumbers(String call) {
    return call.replaceAll("[^/ ]*\\.parquet$", "*.parquet")
        .replaceAll("[0-9a-f]{8}-[0-9a-f-]{27}|\\d+", "*")
        .replaceAll("\\*([-_]+\\*)+", "*");
  }

  static void hold(String call) {
    BlockingQueue<HeldCall> calls = held;
    if (calls != null) {
      HeldCall waiting = new HeldCall(call, new CompletableFuture<>());
      calls.add(waiting);
      waiting.release().join();
    }
  }
}
