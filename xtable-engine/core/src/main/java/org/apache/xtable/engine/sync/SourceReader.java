package org.apache.xtable.engine.sync;

import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.sync.change.SharedReads;

/**
 * A source, as one sync reads it. Neither sources nor their versions are thread-safe, so a mirror
 * uses them only while it has the turn, and gives the turn up while it writes.
 */
final class SourceReader {
  private final TableFormat format;
  private final Source source;
  private final SyncRequest request;
  private final Lock turn = new ReentrantLock(true);
  private final SharedReads reads;

  SourceReader(TableFormat format, Source source, SyncRequest request, Footers footers) {
    this.format = format;
    this.source = source;
    this.request = request;
    this.reads = new SharedReads(footers, turn.newCondition());
  }

  TableFormat format() {
    return format;
  }

  Optional<SourceVersion> head() {
    return source.head(request);
  }

  boolean stillExists(SourceVersion version) {
    return source.stillExists(version.position());
  }

  Optional<Statements> statements() {
    return source.statements(request);
  }

  SharedReads reads() {
    return reads;
  }

  void inTurn(Runnable work) {
    turn.lock();
    try {
      work.run();
    } finally {
      turn.unlock();
    }
  }

  /** For a mirror that has the turn. */
  <T> T outOfTurn(Supplier<T> work) {
    turn.unlock();
    try {
      return work.get();
    } finally {
      turn.lock();
    }
  }
}
