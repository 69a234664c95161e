package org.apache.xtable.engine.sync.side;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.SpillList;
import org.apache.xtable.engine.memory.SpillSet;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * Turns what stands for each of a source's files into changes of a mirror's entries, and keeps the
 * totals. While a mirror has just its source's files, the changes pass through, and it is not
 * listed.
 */
final class EntryChanges implements AutoCloseable {
  private static final int NAMES_PER_LEDGER = 10_000;

  private final TableContext table;
  private final MirroredFiles mirrored;
  private final boolean hadSubstitutes;
  private final FileChangeSink sink;

  /** The mirror's files whose fate is known. */
  private final SpillSet settled;

  /** The side files that a comparison has not found in the source, which is all of them. */
  private final SpillList<String> unmatched;

  private final SpillList<String> retired;
  private Optional<SideTotals> totals;
  private boolean isRestating;

  EntryChanges(
      TableContext table,
      MirroredFiles mirrored,
      Optional<SideTotals> before,
      FileChangeSink sink) {
    this.table = table;
    this.mirrored = mirrored;
    this.hadSubstitutes = before.isPresent();
    this.totals = before;
    this.sink = sink;
    this.settled = new SpillSet(table.memory());
    this.unmatched = new SpillList<>(table.memory(), Codec.TEXT);
    this.retired = new SpillList<>(table.memory(), Codec.TEXT);
  }

  /** For a file that is new to the mirror. */
  void add(DataFile source, List<DataFile> files) {
    note(source, files);
    files.forEach(this::addEntry);
  }

  /** For a file of the mirror's source version, whose rows may have changed. */
  void change(DataFile source, List<DataFile> files) {
    if (!hadSubstitutes && isItself(source, files)) {
      sink.changeDeletes(source);
      return;
    }
    note(source, files);
    List<Location> had = mirrored.standingFor(source.location());
    for (DataFile file : files) {
      if (had.remove(file.location())) {
        keepEntry(file);
      } else {
        addEntry(file);
      }
    }
    had.forEach(
        file ->
            removeEntry(
                RemovedFile.of(
                    file, source.partition(), file.equals(source.location()) ? source.size() : 0)));
  }

  void keep(List<Location> files) {
    files.forEach(this::settle);
  }

  void remove(RemovedFile source) {
    if (!hadSubstitutes) {
      sink.remove(source);
    } else if (isSideFile(source.location())) {
      unmatched.add(source.location().toString());
    } else {
      mirrored
          .standingFor(source.location())
          .forEach(
              file ->
                  removeEntry(
                      file.equals(source.location())
                          ? source
                          : RemovedFile.of(file, source.partition(), 0)));
    }
  }

  /** For each file of a version that is listed whole. The totals then start from nothing. */
  void restate(DataFile source, List<DataFile> files) {
    note(source, files);
    for (DataFile file : files) {
      if (mirrored.all().has(file.location())) {
        count(file);
        keepEntry(file);
      } else {
        addEntry(file);
      }
    }
  }

  /** Ends a restatement. */
  void removeAllOthers() {
    isRestating = true;
    mirrored.all().forEach(file -> removeEntry(RemovedFile.at(file)));
  }

  /** Records the side files that the commit drops, and returns the totals to store. */
  Optional<SideTotals> finish(Ledger.Writer ledger) {
    unmatched.forEach(path -> removeEntry(RemovedFile.at(new Location(path))));
    List<Location> files = new ArrayList<>();
    for (String path : retired) {
      files.add(new Location(path));
      if (files.size() == NAMES_PER_LEDGER) {
        retire(files, ledger);
        files.clear();
      }
    }
    retire(files, ledger);
    return totals;
  }

  private void retire(List<Location> files, Ledger.Writer ledger) {
    if (!table.request().dryRun()) {
      ledger.retire(
          files.stream()
              .map(file -> table.sideFolder().nameOf(file).orElseThrow())
              .collect(toList()));
    }
    if (!isRestating) {
      long bytes =
          Parallel.map(files, table.storage()::find).stream()
              .flatMap(Optional::stream)
              .mapToLong(FileInfo::size)
              .sum();
      totals = totals.map(sum -> sum.plus(-files.size(), -bytes));
    }
  }

  @Override
  public void close() {
    settled.close();
    unmatched.close();
    retired.close();
  }

  private static boolean isItself(DataFile source, List<DataFile> files) {
    return files.equals(List.of(source));
  }

  private void note(DataFile source, List<DataFile> files) {
    if (totals.isEmpty() && !isItself(source, files)) {
      totals = Optional.of(SideTotals.ZERO);
    }
  }

  private void addEntry(DataFile file) {
    count(file);
    sink.add(file);
  }

  private void count(DataFile file) {
    if (file.ownSchema().isPresent()) {
      totals = totals.map(sum -> sum.plus(1, file.size()));
    }
  }

  private void keepEntry(DataFile file) {
    settle(file.location());
    if (!mirrored.all().has(file.location(), file.deletes().map(RowDeletes::id))) {
      sink.changeDeletes(file);
    }
  }

  private void removeEntry(RemovedFile file) {
    if (settle(file.location())) {
      if (isSideFile(file.location())) {
        retired.add(file.location().toString());
      }
      sink.remove(file);
    }
  }

  private boolean settle(Location file) {
    return settled.add(file.toString());
  }

  private boolean isSideFile(Location file) {
    return table.sideFolder().nameOf(file).isPresent();
  }
}
