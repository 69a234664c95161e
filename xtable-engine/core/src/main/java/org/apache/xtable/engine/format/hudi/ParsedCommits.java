package org.apache.xtable.engine.format.hudi;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.FileInfo;
import org.apache.xtable.engine.storage.Storage;

/** Remembers a source's commits from one sync to the next, as far as the heap allows. */
final class ParsedCommits {
  private final TableContext context;
  private final Map<FileInfo, CommitMetadata> commits = new HashMap<>();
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
    unread.forEach(file -> read(ahead, file));
  }

  /** Drops archived commits, and all others too if they leave a sync less than half of its room. */
  void startSyncOf(Timeline timeline) {
    commits
        .keySet()
        .retainAll(timeline.commits().stream().map(TimelineFile::file).collect(toSet()));
    namedFiles = commits.values().stream().mapToLong(CommitMetadata::namedFiles).sum();
    if (!context.memory().hasRoomFor(2 * namedFiles)) {
      commits.clear();
      namedFiles = 0;
    }
  }

  private CommitMetadata read(Storage storage, FileInfo file) {
    CommitMetadata commit = CommitMetadata.read(storage, file);
    context.memory().requireRoomFor(namedFiles + commit.namedFiles());
    namedFiles += commit.namedFiles();
    commits.put(file, commit);
    return commit;
  }
}
