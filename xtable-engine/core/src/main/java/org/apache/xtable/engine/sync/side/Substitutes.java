package org.apache.xtable.engine.sync.side;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.parquet.copy.ReplacedPositions;
import org.apache.xtable.engine.side.FileFit;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Finds the files that stand for each of a source's: the file itself or a copy, less some
 * positions, and perhaps a side file of merged rows. Files that need side files wait, so that many
 * are written at once.
 */
final class Substitutes {
  private static final int MOST_FILES = 1024;

  private final TableContext table;
  private final FileFit fit;
  private final Recipes recipes;
  private final SideStore store;
  private final Predicate<Location> isInMirror;
  private final Consumer<DataFile> check;
  private final List<Waiting> waiting = new ArrayList<>();
  private long waitingBytes;
  private boolean sawLimit;
  private SideTotals unwritten = SideTotals.ZERO;

  Substitutes(
      TableContext table,
      String sourceIdentity,
      TableSchema schema,
      FileFit fit,
      SideStore store,
      Predicate<Location> isInMirror) {
    this.table = table;
    this.fit = fit;
    this.store = store;
    this.isInMirror = isInMirror;
    this.recipes = new Recipes(table, sourceIdentity, schema, fit);
    this.check = fit.newCheck(file -> (reason, column) -> sawLimit |= reason.isLiftedByCopy());
  }

  /** A file whose side files have yet to be found. */
  private static final class Waiting {
    final boolean staysCopied;
    final Consumer<List<DataFile>> taker;
    final List<DataFile> found = new ArrayList<>();
    DataFile file;

    Waiting(DataFile file, boolean staysCopied, Consumer<List<DataFile>> taker) {
      this.file = file;
      this.staysCopied = staysCopied;
      this.taker = taker;
    }
  }

  boolean takesDeletes() {
    return fit.takesDeletes();
  }

  /**
   * Passes on the files that stand for this one, at the latest in {@link #flush}.
   *
   * @param staysCopied whether to take a copy without asking the target
   */
  void find(DataFile file, boolean staysCopied, Consumer<List<DataFile>> taker) {
    if (file.otherRows().isEmpty() && !staysCopied && !needsCopy(file)) {
      taker.accept(List.of(file));
      return;
    }
    waiting.add(new Waiting(file, staysCopied || file.otherRows().isEmpty(), taker));
    waitingBytes += 2 * file.heapBytes() + file.mostBytesOfDeletes();
    if (waiting.size() == MOST_FILES || !table.memory().mayBuffer(this, waitingBytes)) {
      flush();
    }
  }

  private boolean needsCopy(DataFile file) {
    if (!file.isParquet() || leftOutOf(file).isPresent()) {
      return true;
    }
    sawLimit = false;
    try {
      check.accept(file);
      return sawLimit;
    } catch (HeldException hold) {
      // The target meets any other hold itself, and may know that the file does not count.
      return hold.isEndedBySideFiles();
    }
  }

  /** The deleted positions, if the target cannot take them. */
  Optional<Roaring64NavigableMap> leftOutOf(DataFile file) {
    return fit.takesDeletes() ? Optional.empty() : Recipes.deletedAmongRows(file);
  }

  void flush() {
    mergeRows();
    copyFiles();
    waiting.forEach(each -> each.taker.accept(each.found));
    waiting.clear();
    waitingBytes = 0;
    table.memory().release(this);
  }

  private void mergeRows() {
    List<Waiting> merged =
        waiting.stream()
            .filter(each -> each.file.isParquet() && each.file.otherRows().isPresent())
            .collect(toList());
    List<SideFile> sideFiles =
        merged.stream()
            .map(each -> recipes.sideFileOf(each.file, Optional.empty()))
            .collect(toList());
    merged.forEach(each -> each.file = each.file.withOtherRows(Optional.empty()));
    obtain(
        sideFiles,
        (sideFile, index) -> {
          Waiting each = merged.get(index);
          RowDeletes replaced =
              new RowDeletes(sideFiles.get(index).name().rows(), () -> replacedBy(sideFile))
                  .readingOnce();
          if (!replaced.readPositions().isEmpty()) {
            each.file = each.file.withDeletes(Optional.of(replaced));
          }
          addIfItHasRows(each, sideFile);
        });
  }

  private Roaring64NavigableMap replacedBy(DataFile sideFile) {
    return MalformedException.within(
        sideFile.location(), () -> ReplacedPositions.of(table.footers().of(sideFile)));
  }

  private void copyFiles() {
    List<Waiting> copied = new ArrayList<>();
    for (Waiting each : waiting) {
      if (!each.staysCopied && !needsCopy(each.file)) {
        addIfItHasRows(each, each.file);
      } else if (hasRows(each.file) || (!each.file.isParquet() && each.file.deletes().isEmpty())) {
        copied.add(each);
      }
    }
    obtain(
        copied.stream()
            .map(each -> recipes.sideFileOf(each.file, leftOutOf(each.file)))
            .collect(toList()),
        (copy, index) -> {
          Waiting each = copied.get(index);
          addIfItHasRows(each, fit.takesDeletes() ? copy.withDeletes(each.file.deletes()) : copy);
        });
  }

  /** Some targets would leave out a file with no live rows, and the totals must agree with all. */
  private static void addIfItHasRows(Waiting each, DataFile file) {
    if (hasRows(file)) {
      each.found.add(file);
    }
  }

  private static boolean hasRows(DataFile file) {
    return file.hasRowsBeside(file.deletes().map(RowDeletes::readPositions));
  }

  /** Passes on each file with its index, while its footer is at hand. A dry run only counts. */
  private void obtain(List<SideFile> sideFiles, BiConsumer<DataFile, Integer> taker) {
    if (table.request().dryRun()) {
      sideFiles.forEach(file -> unwritten = unwritten.plus(1, file.recipe().bytes()));
      return;
    }
    List<DataFile> files = store.obtain(sideFiles, isInMirror);
    Footers footers = table.footers();
    for (int start = 0, end; start < files.size(); start = end) {
      end = Math.min(files.size(), start + footers.batchSize());
      footers.readAhead(files.subList(start, end));
      for (int i = start; i < end; i++) {
        DataFile file = files.get(i);
        footers.columnsOf(file);
        file.metrics();
        taker.accept(file, i);
      }
    }
  }

  /** An estimate of the side files that a dry run has left out. */
  SideTotals unwritten() {
    return unwritten;
  }
}
