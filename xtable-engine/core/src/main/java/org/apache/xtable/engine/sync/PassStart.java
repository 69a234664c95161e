package org.apache.xtable.engine.sync;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.sync.change.SourceThread;
import org.apache.xtable.engine.sync.change.Version;

/**
 * Reads the cursors and the head that a pass starts from. No cursor may be newer than the head, or
 * its mirror would be taken back to an older version. So the head is read last, except where every
 * cursor turns out to be one that this driver had seen before the pass.
 */
final class PassStart {
  private final SyncContext sync;
  private final List<MirrorRun> runs;
  private final SourceThread source;
  private final MirrorPlace place;

  PassStart(SyncContext sync, List<MirrorRun> runs, SourceThread source, MirrorPlace place) {
    this.sync = sync;
    this.runs = runs;
    this.source = source;
    this.place = place;
  }

  /** Reads the cursors, and returns what gives the head or throws the failure to read it. */
  Supplier<Optional<Version>> read(Map<TableFormat, Cursor> seenBefore) {
    // Without the cursors, a plain folder would be listed in full.
    boolean needsCursors = sync.sourceFormat() == TableFormat.PARQUET && seenBefore.isEmpty();
    if (needsCursors || sync.table().storage().isLocal(sync.table().basePath())) {
      readCursors();
      return () -> readHead(cursors());
    }
    Supplier<Boolean> reading = Parallel.start(this::readCursors);
    try {
      Optional<Version> head = readHead(seenBefore);
      return () -> cursors().equals(seenBefore) ? head : readHead(cursors());
    } catch (RuntimeException problem) {
      return () -> {
        // Whether a source is held can depend on the cursors.
        if (problem instanceof HeldException && !cursors().equals(seenBefore)) {
          return readHead(cursors());
        }
        throw problem;
      };
    } finally {
      boolean unused = reading.get();
    }
  }

  private boolean readCursors() {
    sync.table()
        .storage()
        .atOnce(runs.stream().<Runnable>map(run -> run::readCursor).toArray(Runnable[]::new));
    return true;
  }

  private Optional<Version> readHead(Map<TableFormat, Cursor> cursors) {
    sync.source().beforeHead(cursors.values());
    return source.head();
  }

  /** The cursor of our last commit to each mirror, as the pass began. */
  Map<TableFormat, Cursor> cursors() {
    return cursors(MirrorRun::lastCursor);
  }

  Map<TableFormat, Cursor> cursorsAfterCommits() {
    return cursors(MirrorRun::newestCursor);
  }

  private Map<TableFormat, Cursor> cursors(Function<MirrorRun, Optional<Cursor>> cursorOf) {
    Map<TableFormat, Cursor> cursors = new EnumMap<>(TableFormat.class);
    for (MirrorRun run : runs) {
      TableFormat format = run.mirror().format();
      cursorOf
          .apply(run)
          .or(() -> place.exposedCursor(format))
          .ifPresent(at -> cursors.put(format, at));
    }
    return cursors;
  }
}
