package org.apache.xtable.engine.sync;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.CommitOutcome;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorSettings;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.sync.change.Comparison;
import org.apache.xtable.engine.sync.change.CountedChange;
import org.apache.xtable.engine.sync.change.Difference;
import org.apache.xtable.engine.sync.change.Fold;
import org.apache.xtable.engine.sync.change.NetChanges;
import org.apache.xtable.engine.sync.change.ResolvedDifference;
import org.apache.xtable.engine.sync.change.SourceThread;
import org.apache.xtable.engine.sync.change.Version;
import org.apache.xtable.engine.sync.side.MirroredFiles;
import org.apache.xtable.engine.sync.side.SideUpkeep;
import org.apache.xtable.engine.sync.side.SubstitutedDifference;
import org.jspecify.annotations.Nullable;

/** Commits changes to one mirror, or in a dry run only checks them. */
final class MirrorWriter {
  /** Another writer moved the mirror. The mirror and the source have to be read again. */
  static final class LostCommit extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** Storage failed during a commit. Only reading the mirror again shows if it was applied. */
  static final class UnknownCommit extends RuntimeException {
    private static final long serialVersionUID = 1L;
    final transient CountedChange change;
    final transient CommitOutcome outcome;

    UnknownCommit(CountedChange change, CommitOutcome outcome) {
      this.change = change;
      this.outcome = outcome;
    }
  }

  private final SyncContext sync;
  private final TableContext table;
  private final MirrorSettings settings;
  private final Target target;
  private final MirroredFiles.Remembered files;
  private final SourceThread source;
  private final Version head;
  private final SyncReport report;
  private Optional<Cursor> cursor;
  private boolean hasOurSettings;
  private boolean hasCommitted;

  /** Null after a commit, until the mirror is read again. */
  private @Nullable MirrorSnapshot snapshot;

  MirrorWriter(
      SyncContext sync,
      KeptMirror mirror,
      MirrorSnapshot snapshot,
      SourceThread source,
      Version head,
      SyncReport report) {
    this.sync = sync;
    this.table = sync.table();
    this.settings = MirrorSettings.of(table, sync.sourceFormat(), mirror.format());
    this.target = mirror.target();
    this.files = mirror.files();
    this.snapshot = snapshot;
    this.cursor = snapshot.cursor();
    this.hasOurSettings = serves(cursor, settings);
    this.source = source;
    this.head = head;
    this.report = report;
  }

  Optional<Cursor> cursor() {
    return cursor;
  }

  boolean isAt(Version version) {
    return hasOurSettings && positionIn(version).equals(Optional.of(version.position()));
  }

  /** Whether a setting has been given that the mirror has yet to store. */
  boolean lacksGivenSettings() {
    return cursor.filter(at -> !at.settings().given().equals(settings.given())).isPresent();
  }

  boolean isAtCursorOf(MirrorSnapshot reread) {
    return cursor.equals(reread.cursor());
  }

  /** A commit that names a file does not tell which of the source's entries for it is meant. */
  boolean canFollowCommits() {
    return snapshot().sideTotals().filter(SideTotals::hasRepeats).isEmpty();
  }

  boolean isDryRun() {
    return sync.request().dryRun();
  }

  /** The mirror's position. Empty if the mirror was made from another table than the version's. */
  Optional<Position> positionIn(Version version) {
    return cursor.flatMap(at -> sync.positionOf(at, version.position()));
  }

  /** Like {@link #positionIn}, but also empty if all of the mirror has to be written again. */
  Optional<Position> resumePosition(Version version) {
    boolean isTrusted = (sync.request().mode() != SyncMode.FULL || hasCommitted) && hasOurSettings;
    return positionIn(version).filter(at -> isTrusted);
  }

  /**
   * Whether a hold on the mirror's own version proves the mirror wrong. It does if an earlier
   * release, with fewer checks, wrote it, unless readOptimized has been turned off since.
   */
  boolean isRefutedByAHold() {
    return cursor
        .filter(Cursor::isOutdated)
        .filter(at -> !at.settings().isReadOptimized() || settings.isReadOptimized())
        .isPresent();
  }

  void requireSameZoneAsEarlierRelease() {
    if (settings.partitionTimeZone().isPresent()
        && positionIn(head).isPresent()
        && cursor
            .filter(at -> at.isOutdated() && at.settings().partitionTimeZone().isEmpty())
            .isPresent()) {
      PartitionZones.requireSameValues(table, snapshot(), head);
    }
  }

  /** Takes the mirror away from its readers, until a version can be written again. */
  void withdraw() {
    if (!isDryRun()) {
      // Storage has no conditional delete, so read again: that throws if someone has committed.
      snapshot = null;
      snapshot();
      target.withdraw();
      snapshot = null;
      report.withdrawn();
    }
    cursor = Optional.empty();
    hasOurSettings = false;
  }

  void apply(List<Fold> backlog) {
    // A dry run commits nothing for a second fold to build on, so the caller compares instead.
    if (isDryRun() && backlog.size() > 1) {
      return;
    }
    for (Fold fold : backlog) {
      Version version = fold.version();
      try {
        commit(version, fold.kind(), fold.between(cursor.orElseThrow().position(), version), false);
      } catch (NetChanges.Overflow overflow) {
        apply(fold.halves());
      }
    }
  }

  /**
   * Commits the difference between the mirror's files and a version's.
   *
   * @param mayBeCleaned whether the version is so old that its files may have been deleted
   */
  void applyComparison(Version version, boolean mayBeCleaned) {
    boolean mustRestate =
        resumePosition(version).map(version::mayHaveReplacedFilesSince).orElse(true);
    Consumer<DataFile> checkNewFile =
        mayBeCleaned ? file -> table.storage().require(file.location()) : file -> {};
    Optional<String> foreignCommits = snapshot().foreignCommits();
    commit(
        version,
        ChangeKind.OVERWRITE,
        new Comparison(source, snapshot(), version, mustRestate, checkNewFile),
        mustRestate);
    foreignCommits.ifPresent(report::discarded);
  }

  private void commit(
      Version version, ChangeKind kind, Difference difference, boolean mustRestate) {
    TableDefinition definition = version.definition();
    Cursor next =
        new Cursor(sync.sourceFormat(), version.position(), settings.storedFor(definition))
            .withGeneration(SideUpkeep.nextGeneration(table, report.target(), snapshot()));

    ResolvedDifference resolved =
        new ResolvedDifference(
            difference, table.footers(), version, snapshot(), resumePosition(version));
    Optional<SubstitutedDifference> substituted =
        table.spec().sideFiles() || snapshot().sideTotals().isPresent()
            ? Optional.of(
                new SubstitutedDifference(
                    resolved,
                    table,
                    definition.schema(),
                    report.target(),
                    snapshot(),
                    files,
                    next,
                    mustRestate))
            : Optional.empty();
    CountedChange change =
        new CountedChange(
            next,
            version,
            kind,
            substituted.isPresent() ? substituted.get() : resolved,
            mustRestate,
            snapshot().storedLimits(),
            this::requireSource);
    try {
      commit(change);
      substituted.filter(applied -> !isDryRun()).ifPresent(SubstitutedDifference::committed);
    } catch (CountedChange.LimitsUnknown unknown) {
      commit(version, kind, difference, true);
    } catch (HeldException held) {
      substituted
          .filter(SubstitutedDifference::hasWritten)
          .ifPresent(left -> report.leftSideFiles());
      throw held;
    } finally {
      resolved.release();
      substituted.ifPresent(SubstitutedDifference::release);
    }
  }

  private void commit(CountedChange change) {
    if (isDryRun()) {
      snapshot().check(change);
      report.applied(change, false);
    } else {
      // Earlier releases hold a mirror that has a cursor of this one.
      CommitOutcome outcome =
          cursor.filter(at -> !at.isOutdated()).isPresent()
              ? snapshot().commit(change)
              : table
                  .storage()
                  .besideEarlierRelease(target.folder(), () -> snapshot().commit(change));
      snapshot = null;
      if (outcome.status() != CommitOutcome.Status.APPLIED) {
        throw outcome.status() == CommitOutcome.Status.LOST
            ? new LostCommit()
            : new UnknownCommit(change, outcome);
      }
      report.applied(change, outcome.makesUpkeepDue());
    }
    cursor = Optional.of(change.cursor());
    hasOurSettings = true;
    hasCommitted = true;
  }

  private MirrorSnapshot snapshot() {
    if (snapshot == null) {
      snapshot = target.read(sync.request().mode());
      if (!isAtCursorOf(snapshot)) {
        throw new LostCommit();
      }
    }
    return snapshot;
  }

  /**
   * Runs just before a commit, so that we rarely write into the folder of a dropped table. It asks
   * about the head, since a Delta table that was replaced has another id in its earlier versions.
   */
  private void requireSource() {
    if (!source.watch().existsBeforeCommit(head.position())) {
      throw new LostCommit();
    }
    // A Hudi mirror's guards would get in the way of a writer that replaces their folders.
    if (report.target() == TableFormat.HUDI && !isDryRun() && source.isBeingWritten()) {
      throw new LostCommit();
    }
  }

  private static boolean serves(Optional<Cursor> cursor, MirrorSettings settings) {
    return cursor.filter(at -> !at.isOutdated() && at.settings().serve(settings)).isPresent();
  }
}
