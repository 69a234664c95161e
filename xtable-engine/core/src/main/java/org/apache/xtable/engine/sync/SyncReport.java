package org.apache.xtable.engine.sync;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.ReaderLimit;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.memory.TooLargeException;
import org.apache.xtable.engine.mirror.IcebergFolders;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Failures;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.LimitedFiles;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.sync.change.CountedChange;
import org.apache.xtable.engine.sync.side.SideUpkeep;
import org.jspecify.annotations.Nullable;

/** Collects what a sync did to one mirror, and builds its {@link SyncResult}. */
final class SyncReport {
  private final TableSpec table;
  private final TableFormat target;

  private long elapsedNanos;
  private Optional<Cursor> cursor = Optional.empty();
  private @Nullable String sourceVersion;
  private @Nullable String withdrawnVersion;
  private @Nullable String warning;
  private @Nullable String offer;
  private @Nullable String move;
  private List<ReaderLimit> limits = List.of();
  private boolean changed;
  private boolean lacksPointer;
  private boolean isUpkeepDue;
  private boolean isSideUpkeepDue;
  private SideTotals sideTotals = SideTotals.ZERO;
  private long filesAdded;
  private long filesRemoved;

  SyncReport(TableSpec table, TableFormat target) {
    this.table = table;
    this.target = target;
  }

  TableFormat target() {
    return target;
  }

  void addTimeSince(long startNanos) {
    elapsedNanos += System.nanoTime() - startNanos;
  }

  void mirrorIsAt(
      Optional<Cursor> cursor, Optional<String> storedLimits, Optional<SideTotals> totals) {
    sideTotals = cursor.flatMap(at -> totals).orElse(SideTotals.ZERO);
    limits = LimitedFiles.limitsOf(cursor.flatMap(at -> storedLimits));
    this.cursor = cursor;
    lacksPointer =
        target == TableFormat.ICEBERG
            && cursor.filter(at -> !IcebergFolders.hasPointer(at.sourceFormat())).isPresent();
    sourceVersion = cursor.map(at -> at.position().version()).orElse(null);
  }

  void applied(CountedChange change, boolean makesUpkeepDue) {
    isUpkeepDue |= makesUpkeepDue;
    mirrorIsAt(Optional.of(change.cursor()), change.limitedFiles().toJson(), change.sideTotals());
    isSideUpkeepDue |=
        SideUpkeep.isDueAfter(change.cursor())
            || (change.mustRestate() && change.cursor().generation() > 1);
    changed = true;
    filesAdded += change.filesAdded();
    filesRemoved += change.filesRemoved();
  }

  void withdrawn() {
    withdrawnVersion = sourceVersion;
    mirrorIsAt(Optional.empty(), Optional.empty(), Optional.empty());
  }

  void leftSideFiles() {
    isSideUpkeepDue = true;
  }

  /** Whether some side files may have become needless. */
  boolean isSideUpkeepDue() {
    return isSideUpkeepDue;
  }

  void discarded(String foreignCommits) {
    warning =
        subject() + " is rebuilt without what something else committed (" + foreignCommits + ").";
  }

  /** Takes what side files would do about the hold. */
  void offer(String sentences) {
    offer = sentences;
  }

  void wasRemoved() {
    warning =
        subject()
            + " had been removed, and is built again since the table was written. To keep it away, take it out of the table's targets, or set them to none.";
  }

  void leftTableFolder(RemovalResult removal) {
    String place = table.dataPath().orElseThrow();
    StringBuilder text =
        new StringBuilder(sourceVersion == null ? " will lie in " : " now lies in ");
    text.append(place)
        .append(
            ", since it can fail the source's filtered reads in the table's own folder. Give its readers that path.");
    if (removal.status() == RemovalResult.Status.REMOVED) {
      text.append(" The one in the table's folder has been removed.");
    }
    removal.problem().ifPresent(problem -> text.append(' ').append(problem));
    String settings =
        table.given().entrySet().stream()
            .filter(setting -> setting.getKey().shapes(target))
            .map(setting -> setting.getKey().key() + "=" + setting.getValue())
            .collect(joining(", "));
    if (sourceVersion == null && !settings.isEmpty()) {
      text.append(" Until a version is written nothing stores its settings, so give each new job ")
          .append(settings)
          .append('.');
    }
    move = text.toString();
  }

  Optional<Cursor> cursor() {
    return cursor;
  }

  boolean isUpkeepDue() {
    return isUpkeepDue;
  }

  boolean hasChanged() {
    return changed;
  }

  SyncResult current(Source source) {
    SyncResult.Builder result = result(changed ? SyncStatus.SYNCED : SyncStatus.UP_TO_DATE);
    Optional<String> doubt =
        Optional.ofNullable(sourceVersion)
            .flatMap(source::doubtAbout)
            .map(reason -> subject() + " may be behind. " + reason);
    Stream.of(
            Optional.ofNullable(move).map(text -> subject() + text),
            Optional.ofNullable(warning),
            doubt)
        .flatMap(Optional::stream)
        .reduce((first, second) -> first + " " + second)
        .ifPresent(result::problem);
    return result.build();
  }

  SyncResult noSource() {
    return result(SyncStatus.NO_SOURCE)
        .problem(
            String.format(
                "Table %s: %s holds no %s table. Check the path, or write the table first.",
                table.name(), table.basePath(), Formats.anyOfAll()))
        .build();
  }

  /** The result of a sync that was held or failed. */
  SyncResult stoppedBy(
      Throwable problem, Supplier<Optional<Statements>> sql, Predicate<Location> isMirrorsFile) {
    if (problem instanceof TooLargeException) {
      return held(((TooLargeException) problem).hold(), Optional.empty());
    }
    if (problem instanceof HeldException) {
      return held((HeldException) problem, sql.get());
    }
    return result(SyncStatus.FAILED)
        .problem(
            subject()
                + " could not be synced. "
                + Failures.explain(problem, isMirrorsFile)
                + " The next sync tries again.")
        .cause(problem)
        .build();
  }

  private SyncResult held(HeldException hold, Optional<Statements> sql) {
    StringBuilder message = new StringBuilder(subject());
    if (withdrawnVersion != null) {
      message.append(
          " is withdrawn, and its readers fail: an earlier release wrote it at source version "
              + withdrawnVersion
              + ", and no version can be mirrored exactly. ");
    } else {
      message.append(
          sourceVersion == null
              ? " is held, with no version written. "
              : " is held at source version " + sourceVersion + ". ");
    }
    message.append(sql.map(hold::messageFor).orElseGet(hold::getMessage));
    if (offer != null) {
      message.append(' ').append(offer);
    }
    if (move != null) {
      message.append(" The mirror").append(move);
    }
    if (sourceVersion != null) {
      message.append(
          " A held mirror is readable only until the source cleans up the files of that version.");
    }
    // The statements come last, with no full stop, so that the rest of the line can be pasted.
    sql.map(hold::statements)
        .filter(statements -> !statements.isEmpty())
        .ifPresent(
            statements ->
                message.append(" To end the hold, run: ").append(String.join("; ", statements)));
    return result(SyncStatus.HELD)
        .code(hold.code())
        .statements(sql.map(hold::statements).orElse(List.of()))
        .problem(message.toString())
        .build();
  }

  RemovalResult removalFailed(RuntimeException problem) {
    return new RemovalResult(
        target,
        RemovalResult.Status.FAILED,
        subject() + " was not removed. " + Causes.describe(problem));
  }

  private String subject() {
    return "Table " + table.name() + ": the " + target + " mirror";
  }

  private SyncResult.Builder result(SyncStatus status) {
    String location = table.dataPath().orElse(OpenTable.folderOf(table.basePath()));
    return SyncResult.builder(
            target,
            status,
            lacksPointer ? IcebergFolders.home(new Location(location)).toString() : location)
        .sourceVersion(sourceVersion)
        .files(filesAdded, filesRemoved)
        .sideFiles(sideTotals.files(), sideTotals.bytes())
        .readerLimits(limits)
        .duration(Duration.ofNanos(elapsedNanos));
  }
}
