package org.apache.xtable.engine.sync;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.CommitOutcome;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorSettings;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.sync.change.Comparison;
import org.apache.xtable.engine.sync.change.CountedChange;
import org.apache.xtable.engine.sync.change.Difference;
import org.apache.xtable.engine.sync.change.Fold;
import org.apache.xtable.engine.sync.change.NetChanges;
import org.jspecify.annotations.Nullable;

/** Commits changes to one mirror, or in a dry run only checks them. */
final class MirrorWriter {
  /** Another writer moved the mirror. The mirror and the source have to be read again. */
  static final class LostCommit extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final TableContext table;
  private final MirrorSettings settings;
  private final Target target;
  private final SourceReader source;
  private final SourceVersion head;
  private final SyncRequest request;
  private final SyncReport report;
  private Optional<Cursor> cursor;
  private boolean hasCommitted;
  private @Nullable MirrorSnapshot mirror;
  private @Nullable CountedChange lastAttempt;

  MirrorWriter(
      TableContext table,
      TableFormat format,
      Target target,
      MirrorSnapshot mirror,
      SourceReader source,
      SourceVersion head,
      SyncRequest request,
      SyncReport report) {
    this.table = table;
    this.settings = MirrorSettings.of(table, source.format(), format);
    this.target = target;
    this.mirror = mirror;
    this.cursor = mirror.cursor();
    this.source = source;
    this.head = head;
    this.request = request;
    this.report = report;
  }

  Optional<Cursor> cursor() {
    return cursor;
  }

  boolean isAt(SourceVersion version) {
    return hasOurSettings() && positionIn(version).equals(Optional.of(version.position()));
  }

  boolean isAtCursorOf(MirrorSnapshot reread) {
    return cursor.equals(reread.cursor());
  }

  boolean isDryRun() {
    return request.dryRun();
  }

  /** Where the mirror stands, if it was made from a version's table. */
  Optional<Position> positionIn(SourceVersion version) {
    return cursor
        .filter(new Cursor(source.format(), version.position(), settings)::hasSourceOf)
        .map(Cursor::position);
  }

  /** The same, if its entries can be built upon. */
  Optional<Position> resumePosition(SourceVersion version) {
    boolean isTrusted = (request.mode() != SyncMode.FULL || hasCommitted) && hasOurSettings();
    return positionIn(version).filter(at -> isTrusted);
  }

  /**
   * Whether a hold of the mirror's own version shows that an earlier release wrote it wrongly. A
   * hold over log files does not, if that release was asked to leave them out.
   */
  boolean isRefutedByAHold() {
    return cursor
        .filter(Cursor::isOutdated)
        .filter(at -> !at.settings().isReadOptimized() || settings.isReadOptimized())
        .isPresent();
  }

  void requireSameZoneAsEarlierRelease() {
    if (source.format() != TableFormat.ICEBERG
        && positionIn(head).isPresent()
        && cursor
            .filter(at -> at.isOutdated() && at.settings().partitionTimeZone().isEmpty())
            .isPresent()) {
      PartitionZones.requireSameValues(table, mirror(), head);
    }
  }

  /** Takes the mirror away from its readers, until a version can be written again. */
  void withdraw() {
    if (!request.dryRun()) {
      // No commit guards a removal, so a look just before it has to do.
      mirror = null;
      source.outOfTurn(this::mirror);
      source.outOfTurn(target::withdraw);
      mirror = null;
      report.withdrawn();
    }
    cursor = Optional.empty();
  }

  void apply(List<SourceCommit> backlog) {
    applyEach(Fold.of(backlog, table.memory()));
  }

  private void applyEach(List<Fold> folds) {
    // A dry run cannot move the mirror, so it leaves several steps to one comparison.
    if (request.dryRun() && folds.size() > 1) {
      return;
    }
    for (Fold fold : folds) {
      SourceVersion version = fold.version();
      try {
        commit(
            new CountedChange(
                table,
                cursorAt(version),
                version,
                fold.kind(),
                Difference.of(cursor.orElseThrow().position(), fold, source.reads()),
                false,
                this::stream));
      } catch (NetChanges.Overflow overflow) {
        applyEach(fold.halves());
      }
    }
  }

  /**
   * Commits the difference between the mirror's files and a version's.
   *
   * @param mayBeCleaned whether the version is so old that its files may have been deleted
   */
  void applyComparison(SourceVersion version, boolean mayBeCleaned) {
    boolean mustRestate = resumePosition(version).isEmpty();
    Consumer<DataFile> checkNewFile =
        mayBeCleaned ? file -> table.storage().require(file.location()) : file -> {};
    Comparison comparison =
        new Comparison(
            table.memory(), mirror(), version, source.reads(), mustRestate, checkNewFile);
    Optional<String> foreignCommits = mirror().foreignCommits();
    commit(
        new CountedChange(
            table,
            cursorAt(version),
            version,
            ChangeKind.OVERWRITE,
            comparison,
            mustRestate,
            this::stream));
    foreignCommits.ifPresent(report::discarded);
  }

  /** Whether the commit whose outcome was unknown shows in the mirror as read since. */
  boolean confirmUnknownCommit(MirrorSnapshot reread) {
    if (lastAttempt == null || !reread.cursor().equals(Optional.of(lastAttempt.cursor()))) {
      return false;
    }
    report.applied(lastAttempt);
    return true;
  }

  private void commit(CountedChange change) {
    if (!source.outOfTurn(() -> write(change))) {
      throw new LostCommit();
    }
    cursor = Optional.of(change.cursor());
    hasCommitted = true;
    report.applied(change);
  }

  /** Returns false if another writer came first. */
  private boolean write(CountedChange change) {
    if (request.dryRun()) {
      mirror().check(change);
      return true;
    }
    lastAttempt = change;
    CommitOutcome outcome = mirror().commit(change);
    mirror = null;
    report.upkeepIsDue |= outcome.makesUpkeepDue() && outcome.status() != CommitOutcome.Status.LOST;
    outcome
        .failure()
        .ifPresent(
            unknown -> {
              throw unknown;
            });
    return outcome.status() == CommitOutcome.Status.APPLIED;
  }

  /** A target streams a change while it writes, which is out of turn. */
  private void stream(Runnable files) {
    source.inTurn(
        () -> {
          files.run();
          requireSource();
        });
  }

  private MirrorSnapshot mirror() {
    if (mirror == null) {
      mirror = target.read(request.mode());
      if (!mirror.cursor().equals(cursor)) {
        throw new LostCommit();
      }
    }
    return mirror;
  }

  /**
   * Runs just before a commit, so that we rarely write into the folder of a dropped table. It goes
   * by the head, since a Delta table that was replaced has another id in its earlier versions.
   */
  private void requireSource() {
    if (!source.stillExists(head)) {
      throw new LostCommit();
    }
  }

  private boolean hasOurSettings() {
    return cursor.filter(at -> !at.isOutdated() && at.settings().serve(settings)).isPresent();
  }

  private Cursor cursorAt(SourceVersion version) {
    return new Cursor(
        source.format(), version.position(), settings.storedFor(version.definition()));
  }
}
