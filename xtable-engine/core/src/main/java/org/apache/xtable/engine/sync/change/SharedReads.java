package org.apache.xtable.engine.sync.change;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Condition;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads files and footers once for all the mirrors that need the same ones. A mirror that asks
 * waits a while for the others to ask too, or to be done. Its sink may then run on another mirror's
 * thread, and what that throws is thrown on its own. Every call needs the source's turn.
 */
public final class SharedReads {
  private static final Logger LOG = LoggerFactory.getLogger(SharedReads.class);

  /** A mirror that is stuck on a lease or a hung call must not hold up the other. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Footers footers;
  private final Condition changed;
  private final List<Request> waiting = new ArrayList<>();
  private final Set<Thread> mirrors = new HashSet<>();
  private int joined;
  private boolean hasLostPatience;

  public SharedReads(Footers footers, Condition changed) {
    this.footers = footers;
    this.changed = changed;
  }

  public void join(Thread mirror) {
    mirrors.add(mirror);
    joined++;
  }

  /**
   * Waits for the other mirrors to be done, so that the caller has the table's memory to itself.
   *
   * @return false if there never were any
   */
  public boolean awaitSolitude() {
    if (joined < 2) {
      return false;
    }
    leave();
    while (!mirrors.isEmpty()) {
      changed.awaitUninterruptibly();
    }
    mirrors.add(Thread.currentThread());
    footers.memory().releaseKept();
    return true;
  }

  /** The calling mirror will ask for nothing more. */
  public void leave() {
    mirrors.remove(Thread.currentThread());
    changed.signalAll();
  }

  /** How many mirrors are at work, and so may be taking files at the same time. */
  int mirrors() {
    return mirrors.size();
  }

  void forEachFile(
      SourceVersion version, Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
    read(
        new Request(
            List.of(version.position()),
            sink -> FilePipeline.run(version, footers.memory(), sink::add),
            SplitSink.onlyAdds(action),
            needsFooter));
  }

  void replay(
      Position from, SourceCommit commit, FileChangeSink sink, Predicate<DataFile> needsFooter) {
    read(
        new Request(List.of(from, commit.version().position()), commit::replay, sink, needsFooter));
  }

  private void read(Request own) {
    waiting.add(own);
    while (waiting.contains(own)) {
      awaitOthers(own);
      if (waiting.contains(own)) {
        serveNext();
      }
    }
    if (!own.isComplete) {
      Parallel.rethrow(requireNonNull(own.failure));
    }
  }

  private void awaitOthers(Request own) {
    try {
      long nanosLeft = PATIENCE.toNanos();
      while (waiting.contains(own) && waiting.size() < mirrors.size() && !hasLostPatience) {
        nanosLeft = changed.awaitNanos(nanosLeft);
        hasLostPatience |= nanosLeft <= 0 && waiting.contains(own);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      hasLostPatience = true;
    }
  }

  /**
   * Changes come first, so that a small commit does not wait for another mirror's whole listing.
   */
  private void serveNext() {
    List<Request> changes = waiting.stream().filter(Request::isOfChange).collect(toList());
    List<Request> next = changes.isEmpty() ? List.copyOf(waiting) : changes;
    try {
      next.stream()
          .collect(groupingBy(request -> request.subject, toCollection(ArrayList::new)))
          .values()
          .forEach(this::serve);
    } finally {
      waiting.removeAll(next);
      changed.signalAll();
    }
  }

  private void serve(List<Request> taking) {
    Request first = taking.get(0);
    try {
      if (taking.size() == 1) {
        first.reading.accept(first.sink);
      } else {
        ReadAhead added =
            new ReadAhead(
                footers,
                file -> taking.stream().anyMatch(request -> request.needsFooter.test(file)),
                files -> readFooters(files, taking),
                file -> handOut(taking, sink -> sink.add(file)));
        first.reading.accept(
            new SplitSink(
                added,
                file -> handOut(taking, sink -> sink.changeDeletes(file)),
                (file, partition) -> handOut(taking, sink -> sink.remove(file, partition))));
        added.flush();
      }
      taking.forEach(request -> request.isComplete = true);
    } catch (Throwable problem) {
      taking.forEach(request -> request.failure = problem);
    }
  }

  /** Trouble with footers is kept from the mirrors that do not need them. */
  private void readFooters(List<DataFile> files, List<Request> taking) {
    try {
      footers.readAhead(files);
    } catch (StorageException | MalformedException ofOneFile) {
      LOG.debug("A mirror that needs this footer will try again", ofOneFile);
    } catch (RuntimeException problem) {
      taking.stream()
          .filter(request -> files.stream().anyMatch(request.needsFooter))
          .forEach(request -> request.failure = problem);
      taking.removeIf(request -> request.failure != null);
    }
  }

  /** A mirror that cannot take a file drops out, and the others go on. */
  private static void handOut(List<Request> taking, Consumer<FileChangeSink> delivery) {
    for (Iterator<Request> requests = taking.iterator(); requests.hasNext(); ) {
      Request request = requests.next();
      try {
        delivery.accept(request.sink);
      } catch (Throwable problem) {
        request.failure = problem;
        requests.remove();
      }
    }
    if (taking.isEmpty()) {
      throw new CancellationException("No mirror needs the other files");
    }
  }

  private static final class Request {
    /** The version to list, or the two that a change lies between. */
    private final List<Position> subject;

    private final Consumer<FileChangeSink> reading;
    private final FileChangeSink sink;
    private final Predicate<DataFile> needsFooter;
    private boolean isComplete;
    private @Nullable Throwable failure;

    Request(
        List<Position> subject,
        Consumer<FileChangeSink> reading,
        FileChangeSink sink,
        Predicate<DataFile> needsFooter) {
      this.subject = subject;
      this.reading = reading;
      this.sink = sink;
      this.needsFooter = needsFooter;
    }

    boolean isOfChange() {
      return subject.size() > 1;
    }
  }
}
