package org.apache.xtable.engine.sync;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.memory.TooLargeException;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Failures;
import org.apache.xtable.engine.sync.change.CountedChange;
import org.jspecify.annotations.Nullable;

/** Collects what a sync did to one mirror, and words the result. */
final class SyncReport {
  private final TableSpec table;
  private final TableFormat target;
  private Supplier<Optional<Statements>> statements = Optional::empty;
  private long elapsedNanos;
  private @Nullable String sourceVersion;
  private @Nullable String withdrawnVersion;
  private @Nullable String discarded;
  private boolean changed;
  boolean upkeepIsDue;
  private long filesAdded;
  private long filesRemoved;

  SyncReport(TableSpec table, TableFormat target) {
    this.table = table;
    this.target = target;
  }

  void wordRemediesWith(Supplier<Optional<Statements>> ofSource) {
    statements = ofSource;
  }

  void addTimeSince(long startNanos) {
    elapsedNanos += System.nanoTime() - startNanos;
  }

  void mirrorIsAt(Optional<Cursor> cursor) {
    sourceVersion = cursor.map(at -> at.position().version()).orElse(null);
  }

  void applied(CountedChange change) {
    mirrorIsAt(Optional.of(change.cursor()));
    changed = true;
    filesAdded += change.filesAdded();
    filesRemoved += change.filesRemoved();
  }

  void withdrawn() {
    withdrawnVersion = sourceVersion;
    sourceVersion = null;
  }

  void discarded(String foreignCommits) {
    discarded =
        subject() + " is rebuilt without what something else committed (" + foreignCommits + ").";
  }

  boolean hasChanged() {
    return changed;
  }

  SyncResult current() {
    SyncResult.Builder result = result(changed ? SyncStatus.SYNCED : SyncStatus.UP_TO_DATE);
    return (discarded == null ? result : result.problem(discarded)).build();
  }

  SyncResult noSource() {
    return result(SyncStatus.NO_SOURCE)
        .problem(
            "Table "
                + table.name()
                + ": "
                + table.basePath()
                + " holds no Hudi, Iceberg or Delta table. Check the path, or write the table first.")
        .build();
  }

  SyncResult stoppedBy(Throwable problem) {
    if (problem instanceof TooLargeException) {
      return stoppedBy(((TooLargeException) problem).hold());
    }
    if (problem instanceof HeldException) {
      String state =
          sourceVersion == null
              ? " is held, with no version written. "
              : " is held at source version " + sourceVersion + ". ";
      if (withdrawnVersion != null) {
        state =
            " is withdrawn, and its readers fail: an earlier release wrote it at source version "
                + withdrawnVersion
                + ", and no version can be mirrored exactly. ";
      }
      String warning =
          sourceVersion == null
              ? ""
              : " A held mirror is readable only until the source cleans up the files of that version.";
      return result(SyncStatus.HELD)
          .code(((HeldException) problem).code())
          .problem(subject() + state + messageOf(problem) + warning + statementsFor(problem))
          .build();
    }
    return result(SyncStatus.FAILED)
        .problem(
            subject()
                + " could not be synced. "
                + Failures.explain(problem, target)
                + " The next sync tries again.")
        .cause(problem)
        .build();
  }

  private String messageOf(Throwable problem) {
    return statements
        .get()
        .filter(sql -> problem instanceof HeldException)
        .map(sql -> ((HeldException) problem).messageFor(sql))
        .orElseGet(() -> String.valueOf(problem.getMessage()));
  }

  /** They come last, with no full stop, so that the rest of the line can be pasted. */
  private String statementsFor(Throwable problem) {
    List<String> sql =
        problem instanceof HeldException
            ? statements.get().map(((HeldException) problem)::statements).orElse(List.of())
            : List.of();
    return sql.isEmpty() ? "" : " To end the hold, run: " + String.join("; ", sql);
  }

  RemovalResult removalFailed(RuntimeException problem) {
    return new RemovalResult(
        target,
        RemovalResult.Status.FAILED,
        subject() + " was not removed. " + Failures.describe(problem));
  }

  private String subject() {
    return "Table " + table.name() + ": the " + target + " mirror";
  }

  private SyncResult.Builder result(SyncStatus status) {
    String location = table.dataPath().orElse(OpenTable.folderOf(table.basePath()));
    return SyncResult.builder(target, status, location)
        .sourceVersion(sourceVersion)
        .files(filesAdded, filesRemoved)
        .duration(Duration.ofNanos(elapsedNanos));
  }
}
