package org.apache.xtable.engine.sync.change;

import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.side.FileFit;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.LimitedFiles;

/** The change that a target is given. It counts the files that pass through it, for the result. */
public final class CountedChange implements Change {
  /** The change has to be made again as a restatement, which checks every file. */
  public static final class LimitsUnknown extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final Cursor cursor;
  private final Version version;
  private final TableDefinition definition;
  private final Instant commitTime;
  private final ChangeKind kind;
  private final Difference difference;
  private final boolean mustRestate;
  private final LimitedFiles limitedFiles;
  private final Runnable afterStreaming;
  private long filesAdded;
  private long filesRemoved;

  public CountedChange(
      Cursor cursor,
      Version version,
      ChangeKind kind,
      Difference difference,
      boolean mustRestate,
      Optional<String> storedLimits,
      Runnable afterStreaming) {

    this.cursor = cursor;
    this.version = version;
    this.definition = version.definition();
    this.commitTime = version.commitTime();
    this.kind = kind;
    this.difference = difference;
    this.mustRestate = mustRestate;
    this.limitedFiles =
        LimitedFiles.continuing(storedLimits.filter(stored -> !mustRestate), definition.schema());
    this.afterStreaming = afterStreaming;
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
  public boolean mayInsertRows() {
    return difference.mayInsertRows();
  }

  @Override
  public Instant commitTime() {
    return commitTime;
  }

  @Override
  public LimitedFiles limitedFiles() {
    return limitedFiles;
  }

  @Override
  public void fitTo(Supplier<FileFit> fit) {
    difference.fitTo(fit);
  }

  @Override
  public Optional<SideTotals> sideTotals() {
    return difference.sideTotals();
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
  public void replay(FileChangeSink sink, Predicate<DataFile> needsFooter) {
    difference.replay(counting(sink), needsFooter);
    endStream();
  }

  @Override
  public void forEachFile(Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
    difference.replayWithAllFiles(counting(SplitSink.onlyAdds(file -> {})), action, needsFooter);
    endStream();
  }

  @Override
  public void visitFiles(Consumer<DataFile> action) {
    version.visitFiles(action);
  }

  /** A file whose deletes changed counts as both removed and added. */
  public long filesAdded() {
    return filesAdded + difference.unwrittenFiles();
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
        file -> {
          count(0, 1);
          limitedFiles.remove(file.location());
          sink.remove(file);
        });
  }

  private void endStream() {
    if (!limitedFiles.areLimitsKnown()) {
      throw new LimitsUnknown();
    }
    afterStreaming.run();
  }

  private void count(int adds, int removes) {
    filesAdded += adds;
    filesRemoved += removes;
  }
}
