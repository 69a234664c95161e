package org.apache.xtable.engine.sync.change;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.parquet.Footers;

/** Holds back the files whose footers will be needed, so that those are read many at a time. */
final class ReadAhead implements Consumer<DataFile> {
  private final Footers footers;
  private final Predicate<DataFile> needsFooter;
  private final Consumer<List<DataFile>> reader;
  private final Consumer<DataFile> next;
  private final Queue<DataFile> waiting = new ArrayDeque<>();
  private long waitingBytes;

  /** The reader stands in for {@link Footers#readAhead}. */
  ReadAhead(
      Footers footers,
      Predicate<DataFile> needsFooter,
      Consumer<List<DataFile>> reader,
      Consumer<DataFile> next) {
    this.footers = footers;
    this.needsFooter = needsFooter;
    this.reader = reader;
    this.next = next;
  }

  ReadAhead(Footers footers, Predicate<DataFile> needsFooter, Consumer<DataFile> next) {
    this(footers, needsFooter, footers::readAhead, next);
  }

  @Override
  public void accept(DataFile file) {
    if (!needsFooter.test(file) || footers.isAtHand(file)) {
      next.accept(file);
      return;
    }
    waiting.add(file);
    waitingBytes += file.heapBytes();
    if (waiting.size() >= footers.batchSize()
        || !footers.memory().mayBuffer(ReadAhead.class, waitingBytes)) {
      flush();
    }
  }

  void flush() {
    if (!waiting.isEmpty()) {
      reader.accept(List.copyOf(waiting));
      // A file grows once its footer is read, so none is kept after its turn.
      while (!waiting.isEmpty()) {
        next.accept(waiting.remove());
      }
      waitingBytes = 0;
      footers.memory().release(ReadAhead.class);
    }
  }
}
