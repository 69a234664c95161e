package org.apache.xtable.engine.sync.side;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.side.FileFit;
import org.apache.xtable.engine.side.SideName;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.sync.change.Difference;
import org.jspecify.annotations.Nullable;

/**
 * A difference in which side files stand for the rows that a mirror cannot take from its source's
 * files.
 */
public final class SubstitutedDifference implements Difference {
  private final Difference difference;
  private final TableContext table;
  private final Cursor cursor;
  private final TableSchema schema;
  private final MirroredFiles mirrored;
  private final Optional<SideTotals> before;
  private final Ledger.Writer ledger;
  private @Nullable Supplier<FileFit> fit;
  private Optional<SideTotals> after = Optional.empty();
  private SideTotals unwritten = SideTotals.ZERO;
  private boolean hasRepeats;

  /** The cursor is that of the commit which is being made. */
  public SubstitutedDifference(
      Difference difference,
      TableContext table,
      TableSchema schema,
      TableFormat target,
      MirrorSnapshot mirror,
      MirroredFiles.Remembered remembered,
      Cursor cursor,
      boolean mustRestate) {
    this.difference = difference;
    this.table = table;
    this.cursor = cursor;
    this.schema = schema;
    this.mirrored = new MirroredFiles(table, mirror, mustRestate, remembered);
    this.before = mirror.sideTotals();
    this.ledger = new Ledger.Writer(table, target, cursor.generation());
  }

  @Override
  public boolean skipsVersions() {
    return difference.skipsVersions();
  }

  @Override
  public boolean mayInsertRows() {
    return difference.mayInsertRows();
  }

  @Override
  public void fitTo(Supplier<FileFit> target) {
    fit = target;
  }

  @Override
  public Optional<SideTotals> sideTotals() {
    return after;
  }

  @Override
  public long unwrittenFiles() {
    return unwritten.files();
  }

  /**
   * Whether a ledger was written, so that a commit which is not applied leaves something to delete.
   */
  public boolean hasWritten() {
    return ledger.hasWritten();
  }

  /** Says that the commit has been applied. */
  public void committed() {
    mirrored.committed(cursor, after);
  }

  /** Ends the use of the mirror's list of files. */
  public void release() {
    mirrored.release();
  }

  @Override
  public void replay(FileChangeSink sink, Predicate<DataFile> needsFooter) {
    if (!table.spec().sideFiles()) {
      // Turning the setting off has restated the mirror, so it has no side files.
      difference.replay(sink, needsFooter);
      return;
    }
    Substitutes substitutes =
        newSubstitutes(file -> before.isPresent() && mirrored.all().has(file));
    try (EntryChanges changes =
        new EntryChanges(table, mirrored, before, mirrored.following(sink))) {
      replay(changes, substitutes);
    }
  }

  private void replay(EntryChanges changes, Substitutes substitutes) {
    // A comparison takes a file that the mirror has as a copy for a new one.
    boolean mayHaveAdded = before.isPresent() && difference.skipsVersions();
    Consumer<DataFile> change =
        given -> {
          DataFile file = readingDeletesOnce(given);
          List<Location> had =
              before.isPresent() ? mirrored.standingFor(file.location()) : List.of();
          if (isUnchanged(file, had, substitutes)) {
            changes.keep(had);
          } else {
            substitutes.find(
                file,
                substitutes.takesDeletes() && hasCopy(had),
                files -> changes.change(file, files));
          }
        };
    difference.replay(
        new SplitSink(
            file -> {
              noteIfRepeated(file);
              if (mayHaveAdded && !mirrored.standingFor(file.location()).isEmpty()) {
                change.accept(file);
              } else {
                DataFile added = readingDeletesOnce(file);
                substitutes.find(added, false, files -> changes.add(added, files));
              }
            },
            change,
            changes::remove),
        file -> !mayHaveAdded || mirrored.standingFor(file.location()).isEmpty());
    substitutes.flush();
    finish(changes.finish(ledger), substitutes);
  }

  /**
   * The positions decide whether a file needs a copy, name the copy, and go into it or the mirror.
   */
  private static DataFile readingDeletesOnce(DataFile file) {
    return file.deletes().isEmpty()
        ? file
        : file.withDeletes(file.deletes().map(RowDeletes::readingOnce));
  }

  /** No mirror has such a file under its own path, so each comparison passes it on as new. */
  private void noteIfRepeated(DataFile file) {
    hasRepeats |= file.otherRows().filter(DataFile.OtherRows::repeatAnotherEntry).isPresent();
  }

  private boolean hasCopy(List<Location> files) {
    return names(files).anyMatch(SideName::isCopy);
  }

  private Stream<SideName> names(List<Location> files) {
    return files.stream().flatMap(file -> table.sideFolder().nameOf(file).stream());
  }

  /** Tells by the names alone, so that a comparison reads no file that it has dealt with before. */
  private boolean isUnchanged(DataFile file, List<Location> had, Substitutes substitutes) {
    if (names(had).findAny().isEmpty()) {
      return false;
    }
    String rows = Recipes.rowsOf(file, substitutes.leftOutOf(file));
    if (names(had).noneMatch(name -> name.rows().equals(rows))) {
      return false;
    }
    boolean isMerged = file.isParquet() && file.otherRows().isPresent();
    Optional<String> deletes =
        file.deletes().filter(rowDeletes -> substitutes.takesDeletes()).map(RowDeletes::id);
    return isMerged || (had.size() == 1 && mirrored.all().has(had.get(0), deletes));
  }

  @Override
  public void replayWithAllFiles(
      FileChangeSink counter, Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
    mirrored.listedWhole();
    try (EntryChanges changes = new EntryChanges(table, mirrored, Optional.empty(), counter)) {
      restate(changes, action, needsFooter);
    }
  }

  private void restate(
      EntryChanges changes, Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
    // Every side file is claimed, since a mirror that is being rebuilt may be gone for a moment.
    Optional<Substitutes> substitutes =
        Optional.of(table.spec())
            .filter(TableSpec::sideFiles)
            .map(spec -> newSubstitutes(file -> false));
    difference.replayWithAllFiles(
        SplitSink.onlyAdds(file -> {}),
        listed -> {
          DataFile file = readingDeletesOnce(listed);
          noteIfRepeated(file);
          Consumer<List<DataFile>> taker =
              files -> {
                changes.restate(file, files);
                files.forEach(action);
              };
          // A target asks for no footer of a file that it has checked before.
          boolean isChecked =
              file.otherRows().isEmpty() && file.deletes().isEmpty() && !needsFooter.test(file);
          if (substitutes.isEmpty() || isChecked) {
            taker.accept(List.of(file));
          } else {
            substitutes.get().find(file, false, taker);
          }
        },
        needsFooter);
    substitutes.ifPresent(Substitutes::flush);
    changes.removeAllOthers();
    after = changes.finish(ledger);
    substitutes.ifPresent(present -> finish(after, present));
  }

  private void finish(Optional<SideTotals> totals, Substitutes substitutes) {
    unwritten = substitutes.unwritten();
    after =
        totals.map(
            written -> written.plus(unwritten.files(), unwritten.bytes()).withRepeats(hasRepeats));
  }

  private Substitutes newSubstitutes(Predicate<Location> needsNoClaim) {
    return new Substitutes(
        table,
        cursor.position().identity(),
        schema,
        requireNonNull(fit, "The target has not said which files fit").get(),
        new SideStore(table, ledger),
        needsNoClaim);
  }
}
