package org.apache.xtable.engine.sync;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.storage.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds back the files whose footers will be needed, so that those are read many at a time. */
final class ReadAhead implements Consumer<DataFile> {
  private static final Logger LOG = LoggerFactory.getLogger(ReadAhead.class);

  private final Footers footers;
  private final Predicate<DataFile> needsFooter;
  private final Consumer<List<DataFile>> reader;
  private final Consumer<DataFile> next;
  private final List<DataFile> waiting = new ArrayList<>();

  private ReadAhead(
      Footers footers,
      Predicate<DataFile> needsFooter,
      Consumer<List<DataFile>> reader,
      Consumer<DataFile> next) {
    this.footers = footers;
    this.needsFooter = needsFooter;
    this.reader = reader;
    this.next = next;
  }

  static ReadAhead forOneMirror(
      Footers footers, Predicate<DataFile> needsFooter, Consumer<DataFile> next) {
    return new ReadAhead(footers, needsFooter, footers::readAhead, next);
  }

  /** A footer that cannot be read is left to fail only the mirrors that ask for it. */
  static ReadAhead forSeveralMirrors(
      Footers footers, Predicate<DataFile> needsFooter, Consumer<DataFile> next) {
    return new ReadAhead(
        footers,
        needsFooter,
        files -> {
          try {
            footers.readAhead(files);
          } catch (StorageException problem) {
            LOG.debug("Could not read footers ahead", problem);
          }
        },
        next);
  }

  @Override
  public void accept(DataFile file) {
    if (!needsFooter.test(file) || footers.isAtHand(file)) {
      next.accept(file);
      return;
    }
    waiting.add(file);
    if (waiting.size() >= footers.batchSize()) {
      flush();
    }
  }

  void flush() {
    if (!waiting.isEmpty()) {
      reader.accept(waiting);
      waiting.forEach(next);
      waiting.clear();
    }
  }
}
