package org.apache.xtable.engine.sync.change;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.spi.DeleteResolver;
import org.apache.xtable.engine.spi.DeleteResolver.Resolved;
import org.apache.xtable.engine.spi.MirrorSnapshot;

/**
 * A difference whose deletes by key are turned into positions, so that a target sees no others. A
 * file in which they match no new row is left out of it.
 */
public final class ResolvedDifference implements Difference {
  private final Difference difference;
  private final Footers footers;
  private final DeleteResolver resolver;
  private final WholeFiles wholeFiles;
  private final DeleteResolver.Mirrored mirrored;

  /**
   * Whether side files may stand for the source's, so that the mirror's deletes tell nothing of
   * those.
   */
  private final boolean startsAfresh;

  /** The position is the mirror's, and is empty if the mirror cannot be trusted. */
  public ResolvedDifference(
      Difference difference,
      Footers footers,
      Version version,
      MirrorSnapshot mirror,
      Optional<Position> position) {
    this.startsAfresh = mirror.sideTotals().isPresent();
    this.wholeFiles = new WholeFiles(mirror, footers.memory());
    this.mirrored =
        startsAfresh ? DeleteResolver.Mirrored.NOTHING : mirror.deletes().orElse(wholeFiles);
    this.difference = difference;
    this.footers = footers;
    this.resolver = version.deleteResolver(mirrored, position.filter(at -> !startsAfresh));
  }

  /** Gives back the room of the mirror's list of files. */
  public void release() {
    wholeFiles.release();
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
  public void replay(FileChangeSink sink, Predicate<DataFile> needsFooter) {
    KeyDeleteBatch batch = newBatch(needsFooter);
    FileChangeSink resolving =
        new SplitSink(
            file -> batch.add(file, sink::add, resolved -> sink.add(resolved.file())),
            file -> batch.add(file, sink::changeDeletes, resolved -> ifChanged(resolved, sink)),
            sink::remove);
    batch.around(() -> difference.replay(resolving, needsFooter));
  }

  @Override
  public void replayWithAllFiles(
      FileChangeSink counter, Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
    KeyDeleteBatch batch = newBatch(needsFooter);
    // Only resolving tells whether deletes by key have changed a file. The counter takes one thread
    // at a time, and the source's thread counts the other files meanwhile.
    Object lock = new Object();
    FileChangeSink certain =
        new SplitSink(
            file -> count(lock, () -> counter.add(file)),
            file -> {
              if (file.keyDeletes().isEmpty()) {
                count(lock, () -> counter.changeDeletes(file));
              }
            },
            file -> count(lock, () -> counter.remove(file)));
    Consumer<Resolved> taker =
        resolved -> {
          if (!resolved.isAsMirrored() && resolved.isInMirror()) {
            count(lock, () -> counter.changeDeletes(resolved.file()));
          }
          action.accept(resolved.file());
        };
    batch.around(
        () ->
            difference.replayWithAllFiles(
                certain, file -> batch.add(file, action, taker), needsFooter));
  }

  private static void count(Object lock, Runnable call) {
    synchronized (lock) {
      call.run();
    }
  }

  private void ifChanged(Resolved resolved, FileChangeSink sink) {
    if (startsAfresh || !resolved.isAsMirrored()) {
      sink.changeDeletes(resolved.file());
    }
  }

  private KeyDeleteBatch newBatch(Predicate<DataFile> needsFooter) {
    return new KeyDeleteBatch(
        footers.memory(),
        resolver,
        !mirrored.takesDeletes(),
        results -> readFooters(results, needsFooter));
  }

  /** The source reads only new files' footers ahead, and a target checks the changed ones too. */
  private void readFooters(List<Resolved> results, Predicate<DataFile> needsFooter) {
    List<DataFile> unread =
        results.stream()
            .filter(resolved -> !resolved.isAsMirrored())
            .map(Resolved::file)
            .filter(
                file ->
                    file.isParquet()
                        && file.layout().isEmpty()
                        && !file.hasMetricsInFooter()
                        && needsFooter.test(file))
            .collect(toList());
    for (int start = 0, end; start < unread.size(); start = end) {
      end = Math.min(unread.size(), start + footers.batchSize());
      footers.readAhead(unread.subList(start, end));
    }
  }
}
