package org.apache.xtable.engine.sync.change;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.CallingUser;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that reads the source during a sync, since sources are not thread-safe. It is the
 * thread that called the sync. Each mirror's own thread hands it calls to run, and takes files from
 * a queue that it fills. A lone mirror needs no second thread until it lists the whole table.
 */
public final class SourceThread {
  /** How long a request for files waits for the other mirrors, one of which may be stuck. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Thread owner = Thread.currentThread();
  private final Source source;
  private final SyncRequest request;
  private final TableContext table;
  private final SourceWatch watch;
  private final List<Thread> started = new CopyOnWriteArrayList<>();
  private boolean wasInterrupted;
  private boolean hasLostPatience;

  /** Waits until a pooled thread has given the source back. Null unless one has it. */
  private @Nullable Supplier<?> loan;

  // The mirrors' threads share the fields below, under this object's lock.
  private final Queue<Runnable> questions = new ArrayDeque<>();
  private final List<Subscription> subscriptions = new ArrayList<>();

  /** The threads of the mirrors that may still ask for files. */
  private final Set<Thread> readers = new HashSet<>();

  private int running;

  public SourceThread(TableContext table, Source source, SyncRequest request) {
    this.table = table;
    this.source = source;
    this.request = request;
    this.watch = new SourceWatch(this, table, source);
  }

  public SourceWatch watch() {
    return watch;
  }

  /** Runs the mirrors side by side, and serves them until all have ended. */
  public void serve(List<Runnable> mirrors) {
    table.onLastWrite(watch::writingEnds);
    try {
      runAll(mirrors);
    } finally {
      table.onLastWrite(() -> {});
      endLoan();
    }
  }

  private void runAll(List<Runnable> mirrors) {
    if (mirrors.size() == 1) {
      mirrors.get(0).run();
      return;
    }
    try {
      startAll(mirrors);
    } finally {
      for (Optional<Runnable> work = awaitWork(); work.isPresent(); work = awaitWork()) {
        work.get().run();
        endLoan();
      }
      joinAll();
    }
  }

  /** Reads the source's newest version again. */
  public Optional<Version> head() {
    Optional<Version> head = ask(() -> source.head(request).map(this::share));
    head.map(Version::position).ifPresent(watch::follow);
    return head;
  }

  public boolean isBeingWritten() {
    return ask(source::isBeingWritten);
  }

  public void requireUnclaimed(Location mirrorFolder) {
    Object unused =
        ask(
            () -> {
              source.requireUnclaimed(mirrorFolder);
              return mirrorFolder;
            });
  }

  /** Makes a version safe to use from any thread. */
  public Version share(SourceVersion version) {
    return new Version(this, version);
  }

  /** Says that the calling mirror will ask for no more files, so that the others need not wait. */
  public synchronized void stopReading() {
    readers.remove(Thread.currentThread());
    notifyAll();
  }

  /**
   * Waits until the other mirrors have committed, so that the caller has all of the table's memory.
   *
   * @return false if the caller is the only mirror
   */
  public synchronized boolean awaitOtherMirrors() {
    if (isOwner()) {
      return false;
    }
    stopReading();
    try {
      while (!readers.isEmpty()) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The sync was interrupted");
    }
    readers.add(Thread.currentThread());
    memory().releaseKept();
    return true;
  }

  MemoryAccount memory() {
    return table.memory();
  }

  /** Runs a call on the source's thread, and returns its result or throws its failure. */
  <T> T ask(Supplier<T> question) {
    if (isOwner()) {
      endLoan();
      return question.get();
    }
    return askAhead(question).get();
  }

  /** Like {@link #ask}, but the caller goes on. The source's own thread lends the source out. */
  <T> Supplier<T> askAhead(Supplier<T> question) {
    FutureTask<T> answer = new FutureTask<>(isOwner() ? question::get : () -> answer(question));
    if (isOwner()) {
      endLoan();
      loan =
          Parallel.start(
              () -> {
                answer.run();
                return true;
              });
    } else {
      synchronized (this) {
        questions.add(answer);
        notifyAll();
      }
    }
    return () -> Parallel.resultOf(answer);
  }

  private void endLoan() {
    if (loan != null) {
      Object unused = loan.get();
      loan = null;
    }
  }

  private <T> T answer(Supplier<T> question) {
    try {
      return question.get();
    } catch (RuntimeException failure) {
      if (isInterrupt(failure)) {
        interruptMirrors();
      }
      throw failure;
    }
  }

  void run(Runnable work) {
    ask(
        () -> {
          work.run();
          return true;
        });
  }

  /** Returns once the sink has had all of the query's files. */
  void stream(Query query, FileChangeSink sink) {
    Subscription subscription = new Subscription(memory(), query, this::interruptMirrors);
    if (!isOwner()) {
      synchronized (this) {
        subscriptions.add(subscription);
        notifyAll();
      }
      subscription.takeAll(sink);
      return;
    }
    endLoan();
    subscription.bypassQueue(sink);
    if (query.isOfListing()) {
      // A lone mirror shares its footers with no other, so it reads them while this thread lists
      // on.
      Subscription listing = new Subscription(memory(), query, this::interruptMirrors);
      start(() -> feed(List.of(subscription), listing::takeAll));
      listing.putListing();
    } else {
      feed(List.of(subscription), query.reading());
    }
    joinAll();
    subscription.rethrowFailure();
  }

  private boolean isOwner() {
    return Thread.currentThread().equals(owner);
  }

  /** Holds the lock, so that every mirror is counted before the first one asks for files. */
  private synchronized void startAll(List<Runnable> mirrors) {
    for (Runnable mirror : mirrors) {
      readers.add(
          start(
              () -> {
                try {
                  mirror.run();
                } finally {
                  end();
                }
              }));
      running++;
    }
  }

  private synchronized void end() {
    running--;
    stopReading();
  }

  /** Not pooled: a pool may have no free thread. */
  private Thread start(Runnable work) {
    Thread thread = new Thread(CallingUser.carriedInto(work), "xtable-mirror");
    thread.setDaemon(true);
    thread.start();
    started.add(thread);
    return thread;
  }

  /** Delays a request for files until the other mirrors ask too, so that they share one read. */
  private synchronized Optional<Runnable> awaitWork() {
    long nanosLeft = PATIENCE.toNanos();
    while (questions.isEmpty() && running > 0) {
      if (!subscriptions.isEmpty() && (subscriptions.size() >= readers.size() || hasLostPatience)) {
        List<Subscription> next = takeNextSubscriptions();
        return Optional.of(() -> feed(next, next.get(0).query().reading()));
      }
      boolean isWaitedFor = !subscriptions.isEmpty();
      long start = System.nanoTime();
      try {
        TimeUnit.NANOSECONDS.timedWait(this, nanosLeft);
      } catch (InterruptedException e) {
        interruptMirrors();
      }
      nanosLeft -= isWaitedFor ? System.nanoTime() - start : 0;
      hasLostPatience |= nanosLeft <= 0;
    }
    return Optional.ofNullable(questions.poll());
  }

  /** Changes come first, so that a small commit does not wait for another mirror's listing. */
  private List<Subscription> takeNextSubscriptions() {
    Query first =
        Collections.min(subscriptions, comparing(waiting -> waiting.query().isOfListing())).query();
    List<Subscription> next = new ArrayList<>(subscriptions);
    next.removeIf(waiting -> !waiting.query().subject().equals(first.subject()));
    subscriptions.removeAll(next);
    return next;
  }

  private void feed(List<Subscription> alike, Consumer<FileChangeSink> reading) {
    try {
      watch.readingBegins();
      new FileStream(table.footers(), alike)
          .read(
              sink -> {
                reading.accept(sink);
                if (!alike.get(0).query().isOfListing() && !request.dryRun()) {
                  watch.readingEnds();
                }
              });
      alike.forEach(subscription -> subscription.end(null));
    } catch (Throwable failure) {
      alike.forEach(subscription -> subscription.end(failure));
    }
  }

  /** A file system may turn an interrupt into a failure, and leave the thread's flag clear. */
  static boolean isInterrupt(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof InterruptedException || isInterrupt(failure.getCause()));
  }

  /** Passes the caller's interrupt on. This thread has to serve the mirrors until they stop. */
  private void interruptMirrors() {
    wasInterrupted = true;
    hasLostPatience = true;
    started.forEach(Thread::interrupt);
  }

  private void joinAll() {
    for (Thread thread : started) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interruptMirrors();
        }
      }
    }
    if (wasInterrupted) {
      owner.interrupt();
    }
  }
}
