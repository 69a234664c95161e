package org.apache.xtable.engine.parallel;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Makes independent storage calls at once, since an object store's cost is in its round trips. The
 * calling thread works too and never waits for a free one, so one table's hung store cannot stall
 * another table.
 */
public final class Parallel {
  private static final int MAX_CALLS = 16;
  private static final int MAX_THREADS = 64;

  /** Has no shutdown hook, so it works while the JVM exits, and its threads end when idle. */
  private static final ThreadPoolExecutor POOL =
      new ThreadPoolExecutor(
          0,
          MAX_THREADS,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          Parallel::newThread,
          new ThreadPoolExecutor.CallerRunsPolicy());

  private Parallel() {}

  public static void run(Runnable... calls) {
    forEach(List.of(calls), Runnable::run);
  }

  /** Returns the results in the order of the inputs. */
  public static <T, R> List<R> map(List<T> inputs, Function<T, R> call) {
    return mapRange(inputs.size(), index -> call.apply(inputs.get(index)));
  }

  /** Calls for each index below the count, and returns the results in that order. */
  public static <R> List<R> mapRange(int count, IntFunction<R> call) {
    return mapRange(count, MAX_CALLS, call);
  }

  public static <R> List<R> mapRange(int count, int atOnce, IntFunction<R> call) {
    AtomicReferenceArray<R> results = new AtomicReferenceArray<>(count);
    forEachIndex(count, atOnce, index -> results.set(index, call.apply(index)));
    return IntStream.range(0, count).mapToObj(results::get).collect(toList());
  }

  /**
   * Calls for 0, 1, 2 and so on, up to the first index that finds nothing. It tries as many at once
   * as it has found so far, so a short run wastes few calls.
   */
  public static <R> List<R> mapWhilePresent(IntFunction<Optional<R>> call) {
    List<R> found = new ArrayList<>();
    while (true) {
      int first = found.size();
      int count = Math.max(1, Math.min(first, MAX_CALLS));
      for (Optional<R> result : mapRange(count, index -> call.apply(first + index))) {
        if (result.isEmpty()) {
          return found;
        }
        found.add(result.get());
      }
    }
  }

  /** Nothing is still running when this returns or throws. A failure stops further calls. */
  public static <T> void forEach(List<T> inputs, Consumer<T> call) {
    forEachIndex(inputs.size(), MAX_CALLS, index -> call.accept(inputs.get(index)));
  }

  private static void forEachIndex(int count, int atOnce, IntConsumer call) {
    if (count <= 1) {
      if (count == 1) {
        call.accept(0);
      }
      return;
    }
    AtomicInteger next = new AtomicInteger();
    AtomicInteger left = new AtomicInteger(count);
    AtomicReference<Throwable> failure = new AtomicReference<>();
    CompletableFuture<Boolean> allEnded = new CompletableFuture<>();
    Runnable work =
        () -> {
          for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
            try {
              if (failure.get() == null) {
                call.accept(i);
              }
            } catch (Throwable problem) {
              failure.compareAndSet(null, problem);
            }
            if (left.decrementAndGet() == 0) {
              allEnded.complete(true);
            }
          }
        };
    Runnable help = CallingUser.carriedInto(work);
    try {
      for (int helper = 1; helper < Math.min(count, atOnce) && next.get() < count; helper++) {
        POOL.execute(help);
      }
    } finally {
      work.run();
      // This waits for the calls, and not for helpers that got a core too late to take one.
      resultOf(allEnded);
    }
    Optional.ofNullable(failure.get()).ifPresent(Parallel::rethrow);
  }

  /** Starts work whose result may never be needed. The supplier waits for that result. */
  public static <R> Supplier<R> start(Supplier<R> work) {
    FutureTask<R> task = new FutureTask<>(work::get);
    POOL.execute(CallingUser.carriedInto(task));
    return () -> resultOf(task);
  }

  /** Waits for another thread's work, even if interrupted, and throws what the work threw. */
  public static <R> R resultOf(Future<R> work) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return work.get();
        } catch (ExecutionException e) {
          throw unchecked(requireNonNull(e.getCause()));
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Throws, as it is, what another thread caught, so that callers can tell failures by type. */
  public static void rethrow(Throwable problem) {
    throw unchecked(problem);
  }

  private static RuntimeException unchecked(Throwable problem) {
    if (problem instanceof Error) {
      throw (Error) problem;
    }
    // Code in Scala throws checked exceptions without declaring them.
    return problem instanceof RuntimeException
        ? (RuntimeException) problem
        : new IllegalStateException(problem);
  }

  /** The thread inherits no thread-locals, which would keep the job's Spark session alive. */
  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(null, work, "xtable-storage", 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(Parallel.class.getClassLoader());
    return thread;
  }
}
