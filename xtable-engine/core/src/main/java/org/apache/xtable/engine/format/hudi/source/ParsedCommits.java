package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * Remembers a source's commits from one sync to the next, as far as the heap allows. Callers go
 * commit by commit, since one that has been pushed out is parsed again.
 */
final class ParsedCommits {
  private final TableContext context;

  /** The one that was used longest ago comes first. */
  private final Map<FileInfo, CommitMetadata> commits = new LinkedHashMap<>(16, 0.75f, true);

  private long namedFiles;

  ParsedCommits(TableContext context) {
    this.context = context;
  }

  CommitMetadata get(FileInfo file) {
    CommitMetadata known = commits.get(file);
    return known != null ? known : read(context.storage(), file);
  }

  /** Small commits are fetched together. Large ones take too much memory to be parsed together. */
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
        return; // Any more would push out those that are wanted first.
      }
    }
  }

  void forgetAllBut(List<TimelineFile> active) {
    commits.keySet().retainAll(active.stream().map(TimelineFile::file).collect(toSet()));
    namedFiles = commits.values().stream().mapToLong(CommitMetadata::namedFiles).sum();
  }

  private CommitMetadata read(Storage storage, FileInfo file) {
    CommitMetadata commit = CommitMetadata.read(storage, file);
    context.memory().requireRoomForFiles(commit.namedFiles());
    namedFiles += commit.namedFiles();
    Iterator<CommitMetadata> oldest = commits.values().iterator();
    // The other half is for what the sync takes from them.
    while (oldest.hasNext()
        && !(context.memory().hasRoomForFiles(2 * namedFiles)
            && context.memory().tryKeepFiles(this, namedFiles))) {
      namedFiles -= oldest.next().namedFiles();
      oldest.remove();
    }
    commits.put(file, commit);
    return commit;
  }
}
