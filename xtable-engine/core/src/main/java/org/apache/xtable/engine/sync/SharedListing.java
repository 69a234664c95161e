package org.apache.xtable.engine.sync;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Condition;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.storage.Parallel;
import org.jspecify.annotations.Nullable;

/**
 * Reads a version's files once for all the mirrors that need every one of them. A mirror that asks
 * waits until the others have asked too, or are done. Every call needs the source's turn.
 */
final class SharedListing {
  private final Footers footers;
  private final Condition changed;
  private final List<Request> waiting = new ArrayList<>();
  private int mirrors;

  SharedListing(Footers footers, Condition changed) {
    this.footers = footers;
    this.changed = changed;
  }

  void addMirror() {
    mirrors++;
  }

  void removeMirror() {
    mirrors--;
    changed.signalAll();
  }

  /** How many mirrors are at work, and so may be taking files at the same time. */
  int mirrors() {
    return mirrors;
  }

  /** The action may run on another mirror's thread. What it throws is thrown here. */
  void forEachFile(
      SourceVersion version, Predicate<DataFile> needsFooter, Consumer<DataFile> action) {
    Request own = new Request(version, needsFooter, action);
    waiting.add(own);
    while (waiting.contains(own)) {
      if (waiting.size() < mirrors) {
        changed.awaitUninterruptibly();
      } else {
        serve(waiting.get(0).version);
      }
    }
    if (own.failure != null) {
      Parallel.rethrow(own.failure);
    }
  }

  private void serve(SourceVersion version) {
    List<Request> taking = new ArrayList<>(waiting);
    taking.removeIf(request -> !request.version.equals(version));
    try {
      if (taking.size() == 1) {
        FilePipeline.run(version, taking.get(0).action);
      } else {
        ReadAhead files =
            ReadAhead.forSeveralMirrors(
                footers,
                file -> taking.stream().anyMatch(request -> request.needsFooter.test(file)),
                file -> handOut(file, taking));
        FilePipeline.run(version, files);
        files.flush();
      }
    } catch (RuntimeException | Error problem) {
      taking.forEach(request -> request.failure = problem);
    } finally {
      waiting.removeIf(request -> request.version.equals(version));
      changed.signalAll();
    }
  }

  /** A mirror that cannot take a file drops out, and the others go on. */
  private static void handOut(DataFile file, List<Request> taking) {
    for (Iterator<Request> requests = taking.iterator(); requests.hasNext(); ) {
      Request request = requests.next();
      try {
        request.action.accept(file);
      } catch (RuntimeException | Error problem) {
        request.failure = problem;
        requests.remove();
      }
    }
    if (taking.isEmpty()) {
      throw new CancellationException("No mirror needs the other files");
    }
  }

  private static final class Request {
    private final SourceVersion version;
    private final Predicate<DataFile> needsFooter;
    private final Consumer<DataFile> action;
    private @Nullable Throwable failure;

    Request(SourceVersion version, Predicate<DataFile> needsFooter, Consumer<DataFile> action) {
      this.version = version;
      this.needsFooter = needsFooter;
      this.action = action;
    }
  }
}
