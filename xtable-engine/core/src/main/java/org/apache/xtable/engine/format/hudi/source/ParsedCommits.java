package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;

import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * Caches a source's parsed commits from one sync to the next, as far as the heap allows. Callers
 * should finish with one commit before the next, since an evicted commit is parsed again.
 */
final class ParsedCommits {
  private final TableContext context;

  /** The least recently used comes first. */
  private final Map<FileInfo, CommitMetadata> commits = new LinkedHashMap<>(16, 0.75f, true);

  private long namedFiles;

  ParsedCommits(TableContext context) {
    this.context = context;
  }

  CommitMetadata get(FileInfo file) {
    CommitMetadata known = commits.get(file);
    return known != null ? known : read(context.storage(), file);
  }

  /** Fetches small commits in parallel, but parses them one by one to limit memory. */
  void readAhead(Collection<TimelineFile> wanted) {
    List<FileInfo> unread =
        wanted.stream()
            .map(TimelineFile::file)
            .filter(file -> !commits.containsKey(file))
            .collect(toList());
    Storage ahead = context.storage().readingAhead(unread, FileInfo::location, FileInfo::size);
    int expected = commits.size();
    for (FileInfo file : unread) {
      read(ahead, file);
      if (commits.size() < ++expected) {
        return; // Reading on would evict the commits that are needed first.
      }
    }
  }

  void forgetAllBut(Set<FileInfo> active) {
    commits.keySet().retainAll(active);
    namedFiles = commits.values().stream().mapToLong(CommitMetadata::filesOnHeap).sum();
  }

  private CommitMetadata read(Storage storage, FileInfo file) {
    CommitMetadata commit = new CommitMetadata(context.storage(), storage, file);

    namedFiles += commit.filesOnHeap();
    Iterator<CommitMetadata> oldest = commits.values().iterator();
    // The cache may fill only half the budget. The sync needs the rest for its list of files.
    while (oldest.hasNext()
        && !(context.memory().hasRoomForFiles(2 * namedFiles)
            && context.memory().tryKeepFiles(this, namedFiles))) {
      namedFiles -= oldest.next().filesOnHeap();
      oldest.remove();
    }
    commits.put(file, commit);
    return commit;
  }
}
