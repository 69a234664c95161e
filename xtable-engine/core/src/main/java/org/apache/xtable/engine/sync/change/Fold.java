package org.apache.xtable.engine.sync.change;

import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;

/** Consecutive commits of one kind and one definition, taken as one. */
public final class Fold implements SourceCommit {
  private final List<SourceCommit> commits;
  private final MemoryAccount memory;

  private Fold(List<SourceCommit> commits, MemoryAccount memory) {
    this.memory = memory;
    this.commits = commits;
  }

  /** Kinds stay apart, so that a mirror's incremental readers see appends as appends. */
  public static List<Fold> of(List<SourceCommit> backlog, MemoryAccount memory) {
    List<Fold> folds = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= backlog.size(); end++) {
      if (end == backlog.size() || !foldable(backlog.get(end - 1), backlog.get(end))) {
        folds.add(new Fold(backlog.subList(start, end), memory));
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

  /** For a fold whose sum overflows, which that of a single commit never does. */
  public List<Fold> halves() {
    int middle = commits.size() / 2;
    return List.of(
        new Fold(commits.subList(0, middle), memory),
        new Fold(commits.subList(middle, commits.size()), memory));
  }

  @Override
  public SourceVersion version() {
    return commits.get(commits.size() - 1).version();
  }

  /** Whether a file may come and go within it. */
  boolean skipsVersions() {
    return commits.size() > 1 && kind() == ChangeKind.OVERWRITE;
  }

  @Override
  public ChangeKind kind() {
    return commits.get(0).kind();
  }

  @Override
  public void replay(FileChangeSink sink) {
    if (commits.size() == 1) {
      commits.get(0).replay(sink);
    } else if (!commits.get(commits.size() - 1).replayFrom(commits.get(0), sink)) {
      replayEach(sink);
    }
  }

  private void replayEach(FileChangeSink sink) {
    if (kind() == ChangeKind.APPEND) {
      commits.forEach(commit -> commit.replay(sink));
      return;
    }
    NetChanges net = new NetChanges(memory);
    try {
      commits.forEach(commit -> commit.replay(net));
      net.drainTo(sink);
    } finally {
      memory.release(net);
    }
  }
}
