package org.apache.xtable.engine.format.hudi.target;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Set;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.format.hudi.target.index.MetadataTable;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;

/**
 * Finds a lost write in a mirror. Where only a lease guards a staged commit, a paused writer can
 * replace one that is being unpacked. Files of two commits on one parent then appear, and readers
 * mix them.
 */
final class Forks {
  private Forks() {}

  static boolean existAt(MirrorFolder folder, MirrorCommit head) {
    return folder.storage().mayLoseWrites(folder.location())
        && (hasSiblings(folder, head) || hasStrayIndexFiles(folder, head));
  }

  private static boolean hasSiblings(MirrorFolder folder, MirrorCommit head) {
    List<String> times =
        folder.retainedCommits(head).stream().map(TimelineFile::time).collect(toList());
    long sinceBase =
        times.stream().filter(time -> time.compareTo(head.compaction().time()) > 0).count();
    return sinceBase != head.logNumber()
        || (times.size() > 1 && !times.get(times.size() - 2).equals(head.parent()));
  }

  /** What a writer that died while unpacking has left of the commit that was replaced. */
  private static boolean hasStrayIndexFiles(MirrorFolder folder, MirrorCommit head) {
    Set<String> stray = new MetadataTable(head.config()).commitTimes(folder);
    stray.removeIf(time -> time.compareTo(head.compaction().time()) < 0);
    stray.removeAll(folder.listing().timeline().writeTimes());
    // They may belong to a commit that is under way, or has been made since the folder was listed.
    return !stray.isEmpty() && folder.isAtRestAt(head);
  }
}
