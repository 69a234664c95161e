package org.apache.xtable.engine.sync.change;

import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;

/** A change that counts the files which pass through it. */
public final class CountedChange implements Change {
  private final TableContext table;
  private final Cursor cursor;
  private final TableDefinition definition;
  private final ChangeKind kind;
  private final Difference difference;
  private final boolean mustRestate;
  private final Consumer<Runnable> streaming;
  private long filesAdded;
  private long filesRemoved;

  public CountedChange(
      TableContext table,
      Cursor cursor,
      SourceVersion version,
      ChangeKind kind,
      Difference difference,
      boolean mustRestate,
      Consumer<Runnable> streaming) {
    this.table = table;
    this.cursor = cursor;
    this.definition = version.definition();
    this.kind = kind;
    this.difference = difference;
    this.mustRestate = mustRestate;
    this.streaming = streaming;
  }

  @Override
  public Cursor cursor() {
    return cursor;
  }

  @Override
  public TableDefinition definition() {
    return definition;
  }

  @Override
  public ChangeKind kind() {
    return kind;
  }

  @Override
  public boolean skipsVersions() {
    return difference.skipsVersions();
  }

  @Override
  public boolean mustRestate() {
    return mustRestate;
  }

  @Override
  public void replay(FileChangeSink sink, Predicate<DataFile> targetNeedsFooter) {
    Predicate<DataFile> needsFooter = orForMetrics(targetNeedsFooter);
    ReadAhead added = new ReadAhead(table.footers(), needsFooter, sink::add);
    streaming.accept(
        () -> {
          difference.replay(
              counting(new SplitSink(added, sink::changeDeletes, sink::remove)), needsFooter);
          added.flush();
        });
  }

  @Override
  public void forEachFile(Consumer<DataFile> action, Predicate<DataFile> targetNeedsFooter) {
    Predicate<DataFile> needsFooter = orForMetrics(targetNeedsFooter);
    ReadAhead all = new ReadAhead(table.footers(), needsFooter, action);
    streaming.accept(
        () -> {
          difference.replayWithAllFiles(counting(SplitSink.onlyAdds(file -> {})), all, needsFooter);
          all.flush();
        });
  }

  private static Predicate<DataFile> orForMetrics(Predicate<DataFile> needsFooter) {
    return file -> file.hasMetricsInFooter() || needsFooter.test(file);
  }

  /** A file whose deletes changed counts as both removed and added. */
  public long filesAdded() {
    return filesAdded;
  }

  public long filesRemoved() {
    return filesRemoved;
  }

  /** Starts from zero, as a target may stream a change more than once. */
  private FileChangeSink counting(FileChangeSink sink) {
    filesAdded = 0;
    filesRemoved = 0;
    return new SplitSink(
        file -> {
          count(1, 0);
          sink.add(file);
        },
        file -> {
          count(1, 1);
          sink.changeDeletes(file);
        },
        (file, partition) -> {
          count(0, 1);
          sink.remove(file, partition);
        });
  }

  private void count(int adds, int removes) {
    filesAdded += adds;
    filesRemoved += removes;
    table.memory().requireRoomForFiles(Math.max(filesAdded, filesRemoved));
  }
}
