package org.apache.xtable.engine.format.hudi.target.state;

import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;

/** A commit whose file this driver has just made, and so need not read. */
public final class WrittenCommit {
  private final MirrorCommit commit;
  private final long size;

  public WrittenCommit(MirrorCommit commit, long size) {
    this.commit = commit;
    this.size = size;
  }

  /**
   * Empty unless it is the head of a listing. A mirror that was made anew may have a commit of the
   * same name, but not on top of the very file that ours has for its parent.
   */
  Optional<MirrorCommit> ifHeadOf(MirrorListing now, MirrorListing before) {
    List<TimelineFile> commits = now.timeline().commits();
    boolean isOurs =
        commits.size() > 1
            && now.headTime().equals(commit.time())
            && now.head().orElseThrow().file().size() == size
            && before.headTime().equals(commit.parent())
            && commits.get(commits.size() - 2).file().equals(before.head().orElseThrow().file());
    return isOurs ? Optional.of(commit) : Optional.empty();
  }
}
