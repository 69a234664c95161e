package org.apache.xtable.engine.sync;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.memory.TooLargeException;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Syncs one mirror, and goes again when a commit is lost to another writer or left unknown. */
final class MirrorSync {
  private static final Logger LOG = LoggerFactory.getLogger(MirrorSync.class);
  private static final int MAX_LOST_COMMITS = 100;
  private static final int MAX_UNKNOWN_COMMITS = 2;

  private final TableContext table;
  private final TableFormat format;
  private final DataPathCheck dataPathCheck;
  private final Supplier<Target> targetFactory;
  private final HeldVersions heldVersions = new HeldVersions();
  private @Nullable Target target;

  /** What the last sync that was too large depended on. Finding that out again would take long. */
  private Map.@Nullable Entry<List<?>, TooLargeException> tooLarge;

  MirrorSync(
      TableContext table,
      TableFormat format,
      DataPathCheck dataPathCheck,
      Supplier<Target> targetFactory) {
    this.dataPathCheck = dataPathCheck;
    this.table = table;
    this.format = format;
    this.targetFactory = targetFactory;
  }

  /** Reads the mirror. The caller then reads the source's head and finishes the run. */
  Run start(SyncRequest request) {
    return new Run(request);
  }

  Optional<MirrorDescription> describe() {
    return target().describe();
  }

  RemovalResult remove() {
    try {
      if (dataPathCheck.applies()) {
        dataPathCheck.requireOwn(target().read(SyncMode.FULL).cursor());
      }
      return new RemovalResult(
          format,
          target().remove() ? RemovalResult.Status.REMOVED : RemovalResult.Status.NO_MIRROR,
          null);
    } catch (RuntimeException problem) {
      return new SyncReport(table.spec(), format).removalFailed(problem);
    }
  }

  private Target target() {
    if (target == null) {
      target = targetFactory.get();
    }
    return target;
  }

  /** One sync of the mirror. */
  final class Run {
    private final SyncRequest request;
    private final SyncReport report = new SyncReport(table.spec(), format);
    private @Nullable MirrorSnapshot mirror;
    private @Nullable Throwable readProblem;
    private boolean wroteNothing;

    private Run(SyncRequest request) {
      this.request = request;
      long start = System.nanoTime();
      try {
        mirror = read();
      } catch (RuntimeException | Error problem) {
        readProblem = problem;
      }
      report.addTimeSince(start);
    }

    void wordRemediesFor(SourceReader source) {
      report.wordRemediesWith(source::statements);
    }

    /** As the run first read it. */
    Optional<Cursor> lastCursor() {
      return Optional.ofNullable(mirror).flatMap(MirrorSnapshot::lastCursor);
    }

    boolean wroteNothing() {
      return wroteNothing;
    }

    SyncResult stoppedBy(Throwable problem) {
      return report.stoppedBy(problem);
    }

    /** Needs the source's turn. */
    SyncResult finish(SourceReader source, SourceVersion head) {
      if (mirror == null) {
        return report.stoppedBy(requireNonNull(readProblem));
      }
      long start = System.nanoTime();
      try {
        Optional<HeldException> held = advanceIfItMayFit(mirror, source, head);
        source.reads().leave();
        if (!request.dryRun()) {
          wroteNothing =
              !source.outOfTurn(() -> target().maintain(request.mode(), report.upkeepIsDue))
                  && held.isEmpty()
                  && !report.hasChanged();
        }
        report.addTimeSince(start);
        return held.map(report::stoppedBy).orElseGet(report::current);
      } catch (RuntimeException | Error problem) {
        report.addTimeSince(start);
        return report.stoppedBy(problem);
      }
    }

    private Optional<HeldException> advanceIfItMayFit(
        MirrorSnapshot from, SourceReader source, SourceVersion head) {
      List<?> attempt =
          List.of(
              from.cursor(),
              head.position(),
              request.mode(),
              request.dryRun(),
              request.memoryLimit());
      if (tooLarge != null && attempt.equals(tooLarge.getKey())) {
        throw tooLarge.getValue();
      }
      try {
        return advanceAloneIfNeeded(from, source, head);
      } catch (TooLargeException problem) {
        tooLarge = Map.entry(attempt, problem);
        throw problem;
      }
    }

    private Optional<HeldException> advanceAloneIfNeeded(
        MirrorSnapshot from, SourceReader source, SourceVersion head) {
      try {
        return advance(from, source, head);
      } catch (TooLargeException problem) {
        if (!problem.mayFitAlone() || !source.reads().awaitSolitude()) {
          throw problem;
        }
        return advance(read(), source, source.head().orElseThrow(() -> problem));
      }
    }

    private Optional<HeldException> advance(
        MirrorSnapshot firstMirror, SourceReader source, SourceVersion firstHead) {
      MirrorSnapshot current = firstMirror;
      SourceVersion head = firstHead;
      int unknownCommits = 0;
      for (int attempt = 0; attempt < MAX_LOST_COMMITS; attempt++) {
        CommitUnknownException unknown = null;
        MirrorWriter writer =
            new MirrorWriter(table, format, target(), current, source, head, request, report);
        try {
          return new CatchUp(writer, heldVersions, request.mode()).to(head);
        } catch (MirrorWriter.LostCommit lost) {
          LOG.debug(
              "Another writer committed to the {} mirror of {} first", format, table.spec().name());
        } catch (CommitUnknownException e) {
          unknown = e;
        } catch (RuntimeException problem) {
          // Another driver may have gone so far ahead that it has expired what we built upon.
          if (!StorageException.isMissingFile(problem) || writer.isAtCursorOf(read())) {
            throw problem;
          }
        }
        current = read();
        // If another writer has moved the mirror meanwhile, the commit was merely lost.
        if (unknown != null
            && !writer.confirmUnknownCommit(current)
            && writer.isAtCursorOf(current)
            && ++unknownCommits == MAX_UNKNOWN_COMMITS) {
          throw unknown;
        }
        head =
            source
                .head()
                .orElseThrow(
                    () -> new CannotSyncException("The source was dropped during the sync"));
      }
      throw new CannotSyncException(
          "Other writers committed first " + MAX_LOST_COMMITS + " times in a row");
    }

    private MirrorSnapshot read() {
      MirrorSnapshot read = target().read(request.mode());
      dataPathCheck.requireOwn(read.cursor());
      report.mirrorIsAt(read.cursor());
      return read;
    }
  }
}
