package org.apache.xtable.engine.sync.change;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.SplitSink;
import org.apache.xtable.engine.spi.SourceCommit;

/** Consecutive commits with the same kind and table definition, mirrored as a single commit. */
public final class Fold {
  private final SourceThread source;
  private final List<SourceCommit> commits;

  private Fold(SourceThread source, List<SourceCommit> commits) {
    this.source = source;
    this.commits = commits;
  }

  /** Never mixes kinds, so that a stream which reads the mirror still sees appends as appends. */
  static List<Fold> of(SourceThread source, List<SourceCommit> backlog) {
    List<Fold> folds = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= backlog.size(); end++) {
      if (end == backlog.size() || !foldable(backlog.get(end - 1), backlog.get(end))) {
        folds.add(new Fold(source, backlog.subList(start, end)));
        start = end;
      }
    }
    return folds;
  }

  private static boolean foldable(SourceCommit first, SourceCommit second) {
    try {
      return first.kind() == second.kind()
          && first.version().definition().equals(second.version().definition());
    } catch (HeldException held) {
      // The commits before the held one can still be applied.
      return false;
    }
  }

  /** Splits a fold that is too large to sum in memory. A single commit needs no summing. */
  public List<Fold> halves() {
    int middle = commits.size() / 2;
    return List.of(
        new Fold(source, commits.subList(0, middle)),
        new Fold(source, commits.subList(middle, commits.size())));
  }

  public Version version() {
    return source.ask(() -> source.share(commits.get(commits.size() - 1).version()));
  }

  public ChangeKind kind() {
    return source.ask(commits.get(0)::kind);
  }

  /** The sum of the commits, which lead from a mirror's position to {@link #version}. */
  public Difference between(Position from, Version to) {
    return new Difference() {
      @Override
      public boolean skipsVersions() {
        return commits.size() > 1 && kind() == ChangeKind.OVERWRITE;
      }

      @Override
      public boolean mayInsertRows() {
        return source.ask(() -> commits.stream().anyMatch(SourceCommit::mayInsertRows));
      }

      @Override
      public void replay(FileChangeSink sink, Predicate<DataFile> needsFooter) {
        source.stream(
            Query.of(List.of(from, to.position()), Fold.this::sum, all -> all, needsFooter), sink);
      }

      @Override
      public void replayWithAllFiles(
          FileChangeSink counter, Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
        to.list(all -> all, needsFooter, SplitSink.onlyAdds(action));
        source.run(() -> sum(counter));
      }
    };
  }

  private void sum(FileChangeSink sink) {
    if (commits.size() > 1 && commits.get(commits.size() - 1).replayFrom(commits.get(0), sink)) {
      return;
    }
    if (commits.size() == 1 || kind() == ChangeKind.APPEND) {
      commits.forEach(commit -> commit.replay(sink));
      return;
    }
    NetChanges net = new NetChanges(source.memory());
    try {
      commits.forEach(commit -> commit.replay(net));
      net.drainTo(sink);
    } finally {
      source.memory().release(net);
    }
  }
}
