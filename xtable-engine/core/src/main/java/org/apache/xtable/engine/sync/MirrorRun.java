package org.apache.xtable.engine.sync;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.memory.TooLargeException;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.sync.change.SourceThread;
import org.apache.xtable.engine.sync.change.Version;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Syncs one mirror. A step that fails does not throw: the failure goes into the result. */
final class MirrorRun {
  private static final Logger LOG = LoggerFactory.getLogger(MirrorRun.class);
  private static final int MAX_LOST_COMMITS = 100;
  private static final int MAX_UNKNOWN_COMMITS = 2;

  private final SyncContext sync;
  private final SyncRequest request;
  private final KeptMirror mirror;
  private final SyncReport report;
  private @Nullable MirrorSnapshot first;
  private @Nullable Throwable problem;
  private @Nullable Version firstHead;
  private boolean upkeepWrote;
  private boolean staysRemoved;
  private boolean metNewSettings;

  MirrorRun(SyncContext sync, KeptMirror mirror) {
    this.sync = sync;
    this.request = sync.request();
    this.mirror = mirror;
    this.report = new SyncReport(sync.table().spec(), mirror.format());
  }

  KeptMirror mirror() {
    return mirror;
  }

  void readCursor() {
    step(() -> first = read());
  }

  /** The cursor of our last commit to the mirror, as it was when this run began. */
  Optional<Cursor> lastCursor() {
    return Optional.ofNullable(first).flatMap(MirrorSnapshot::lastCursor);
  }

  /** Like {@link #lastCursor}, as the run has left it. */
  Optional<Cursor> newestCursor() {
    return report.cursor().or(this::lastCursor);
  }

  /** Commits what the mirror lacks, and then does its upkeep. A held mirror gets upkeep too. */
  void commitAndMaintain(SourceThread source, Version head) {
    firstHead = head;
    MirrorSnapshot from = first;
    if (from == null) {
      return;
    }
    step(
        () -> {
          mirror.target().pointerFolder().ifPresent(source::requireUnclaimed);
          Optional<Position> removedAt =
              request.isAutomatic() ? mirror.removedAt(from) : Optional.empty();
          staysRemoved = removedAt.equals(Optional.of(head.position()));
          if (staysRemoved) {
            return;
          }
          removedAt.filter(head::descendsFrom).ifPresent(at -> report.wasRemoved());
          List<?> inputs =
              List.of(
                  from.cursor(),
                  head.position(),
                  request.mode(),
                  request.dryRun(),
                  request.memoryLimit());
          mirror.unlessTooLarge(inputs, () -> commitAloneIfNeeded(from, source, head));
          source.stopReading();
          if (!request.dryRun()) {
            mirror.sawAt(report.cursor().map(Cursor::position).orElse(null));
          }
          upkeepWrote =
              !request.dryRun()
                  && !metNewSettings
                  && mirror.target().maintain(request.mode(), report.isUpkeepDue());
        });
  }

  boolean hasCommitted() {
    return report.hasChanged();
  }

  boolean isSideUpkeepDue() {
    return report.isSideUpkeepDue() && !request.dryRun();
  }

  /** Serves all mirrors. A failure goes into this one's result. */
  void deleteUnneededSideFiles() {
    step(() -> mirror.sideUpkeep().deleteUnneeded());
  }

  /**
   * Whether the mirror was left out, as it has been removed and its source has not changed since.
   */
  boolean staysRemoved() {
    return staysRemoved;
  }

  /** Whether another writer stored other settings during this run, which then committed no more. */
  boolean metNewSettings() {
    return metNewSettings;
  }

  boolean mayHaveWritten() {
    return problem != null || upkeepWrote || report.hasChanged();
  }

  SeenMirror seen() {
    return SeenMirror.of(
        mirror.format(),
        sync,
        mirror::target,
        Optional.ofNullable(first),
        first == null && problem != null && StorageException.isDamage(problem),
        Optional.ofNullable(firstHead).map(Version::unshared));
  }

  boolean hasFailed() {
    return problem != null
        && !(problem instanceof HeldException)
        && !(problem instanceof TooLargeException);
  }

  void leftTableFolder(RemovalResult removal) {
    report.leftTableFolder(removal);
  }

  void stop(Throwable cause) {
    problem = cause;
  }

  void explainHold(SideOffers offers) {
    if (problem instanceof HeldException) {
      HeldException hold = (HeldException) problem;
      step(
          () ->
              offers
                  .forHold(
                      hold,
                      sync,
                      mirror.format(),
                      Optional.ofNullable(firstHead).map(Version::unshared))
                  .ifPresent(report::offer));
    }
  }

  SyncResult result() {
    return problem == null
        ? report.current(sync.source())
        : report.stoppedBy(problem, () -> sync.source().statements(request), mirror::owns);
  }

  private void step(Runnable work) {
    long start = System.nanoTime();
    try {
      work.run();
    } catch (RuntimeException | Error failure) {
      stop(failure);
    }
    report.addTimeSince(start);
  }

  /** Two mirrors whose file lists do not fit in memory together go one after the other. */
  private void commitAloneIfNeeded(MirrorSnapshot from, SourceThread source, Version head) {
    try {
      commit(from, source, head);
    } catch (TooLargeException tooLarge) {
      if (!tooLarge.mayFitAlone() || !source.awaitOtherMirrors()) {
        throw tooLarge;
      }
      commit(read(), source, source.head().orElseThrow(() -> tooLarge));
    }
  }

  /** Commits, and tries again from a fresh read if another writer won or the outcome is unknown. */
  private void commit(MirrorSnapshot from, SourceThread source, Version start) {
    MirrorSnapshot current = from;
    Version head = start;
    int unknownCommits = 0;
    for (int attempt = 0; attempt < MAX_LOST_COMMITS; attempt++) {
      MirrorWriter writer = new MirrorWriter(sync, mirror, current, source, head, report);
      try {
        new CatchUp(writer, mirror.heldVersions(), request.mode()).to(head).ifPresent(this::stop);
        return;
      } catch (MirrorWriter.LostCommit lost) {
        LOG.debug(
            "Another writer committed to the {} mirror of {} first",
            mirror.format(),
            sync.table().spec().name());
        current = read();
      } catch (MirrorWriter.UnknownCommit unknown) {
        LOG.info(
            "The store left open whether a commit to the {} mirror of {} was applied. {}",
            mirror.format(),
            sync.table().spec().name(),
            Causes.describe(unknown.outcome.failure().orElseThrow()));
        current = read();
        // The cursor tells whether it was applied, was not made, or was lost to another writer.
        if (current.cursor().equals(Optional.of(unknown.change.cursor()))) {
          report.applied(unknown.change, unknown.outcome.makesUpkeepDue());
        } else if (writer.isAtCursorOf(current) && ++unknownCommits == MAX_UNKNOWN_COMMITS) {
          throw unknown.outcome.failure().orElseThrow();
        }
      } catch (RuntimeException failure) {
        if (!StorageException.isMissingFile(failure)) {
          throw failure;
        }
        // Another driver may have gone so far ahead that it has expired the version that we read.
        current = read();
        if (writer.isAtCursorOf(current) && !wasOverwritten(source, head)) {
          throw failure;
        }
      }
      metNewSettings = hasOtherSettings(current);
      if (metNewSettings) {
        return;
      }
      head =
          source
              .head()
              .orElseThrow(() -> new CannotSyncException("The source was dropped during the sync"));
    }
    throw new CannotSyncException(
        "Other writers committed first " + MAX_LOST_COMMITS + " times in a row");
  }

  /** Only a plain folder deletes the files of its newest version, as the next write begins. */
  private boolean wasOverwritten(SourceThread source, Version head) {
    return sync.sourceFormat() == TableFormat.PARQUET
        && source.head().filter(now -> !now.position().equals(head.position())).isPresent();
  }

  /** Our commit would undo a setting that has been given since this run began. */
  private boolean hasOtherSettings(MirrorSnapshot current) {
    Optional<Map<TableSpec.Kept, String>> stored =
        current.lastCursor().map(at -> at.settings().given());
    return stored.isPresent()
        && !stored.equals(lastCursor().map(at -> at.settings().given()))
        && !sync.table().spec().given().entrySet().containsAll(stored.get().entrySet());
  }

  private MirrorSnapshot read() {
    MirrorSnapshot snapshot = mirror.read(request.mode());
    report.mirrorIsAt(snapshot.cursor(), snapshot.storedLimits(), snapshot.sideTotals());
    return snapshot;
  }
}
