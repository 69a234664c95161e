package org.apache.xtable.engine.sync.change;

import java.time.Duration;
import java.util.function.Supplier;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the source still exists, before a commit and after the last write. Each look goes
 * beside other storage calls where it can, so that it costs no round trip of its own.
 */
public final class SourceWatch {
  private static final Duration RECENT = Duration.ofSeconds(10);

  private final SourceThread thread;
  private final Source source;
  private final Storage storage;
  private final boolean looksAhead;
  private volatile @Nullable Position head;
  private volatile @Nullable Look afterReading;
  private volatile @Nullable Look afterWriting;

  private final class Look {
    final Position position;
    final long startNanos = System.nanoTime();
    final long writes = storage.writesSoFar();
    final Supplier<Boolean> exists;

    Look(Position position) {
      this.position = position;
      this.exists = thread.askAhead(() -> source.stillExists(position));
    }
  }

  SourceWatch(SourceThread thread, TableContext table, Source source) {
    this.thread = thread;
    this.source = source;
    this.storage = table.storage();
    this.looksAhead = !storage.isLocal(table.basePath());
  }

  void follow(Position newHead) {
    head = newHead;
    afterReading = null;
  }

  void readingBegins() {
    afterReading = null;
  }

  /** The source has named the last file of a change, and only footers are left to read. */
  void readingEnds() {
    afterReading = lookAhead();
  }

  void writingEnds() {
    afterWriting = lookAhead();
  }

  private @Nullable Look lookAhead() {
    Position position = head;
    return looksAhead && position != null ? new Look(position) : null;
  }

  public boolean existsBeforeCommit(Position position) {
    Look look = afterReading;
    boolean isRecent = look != null && System.nanoTime() - look.startNanos < RECENT.toNanos();
    return exists(position, isRecent ? look : null);
  }

  /** An early look counts only if nothing has been written since it began. */
  public boolean existsAfterWrites(Position position) {
    Look look = afterWriting;
    return exists(position, look != null && look.writes == storage.writesSoFar() ? look : null);
  }

  private boolean exists(Position position, @Nullable Look look) {
    return (look != null && look.position.equals(position))
        ? look.exists.get()
        : thread.ask(() -> source.stillExists(position));
  }
}
