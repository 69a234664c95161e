package org.apache.xtable.engine.format.hudi.table;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** A table's active timeline at one moment. */
public final class Timeline {
  private final List<TimelineFile> files;
  private final List<TimelineFile> commits;
  private final NavigableSet<String> writeTimes = new TreeSet<>();
  private final Set<String> pendingTimes = new HashSet<>();
  private final @Nullable String start;

  public Timeline(List<FileInfo> listing) {
    this.files =
        listing.stream()
            .map(TimelineFile::of)
            .flatMap(Optional::stream)
            .sorted(Comparator.comparing(TimelineFile::time))
            .collect(toList());
    this.commits =
        files.stream()
            .filter(file -> file.isWrite() && file.isCompleted())
            .sorted(Comparator.comparing(TimelineFile::completionTime))
            .collect(toList());
    files.stream().filter(TimelineFile::isWrite).forEach(file -> writeTimes.add(file.time()));
    Set<String> savepoints =
        files.stream()
            .filter(file -> file.is(TimelineFile.SAVEPOINT))
            .map(TimelineFile::time)
            .collect(toSet());
    // Archival may pass over a savepointed commit, which then stands alone before a gap.
    NavigableSet<String> commitTimes =
        commits.stream().map(TimelineFile::time).collect(toCollection(TreeSet::new));
    this.start =
        commitTimes.stream()
            .filter(time -> !savepoints.contains(time))
            .findFirst()
            .orElse(commitTimes.isEmpty() ? null : commitTimes.last());
    files.forEach(file -> pendingTimes.add(file.time()));
    files.stream()
        .filter(TimelineFile::isCompleted)
        .forEach(file -> pendingTimes.remove(file.time()));
  }

  /** Every file, oldest instant first. */
  public List<TimelineFile> files() {
    return files;
  }

  /** The completed writes, in order of completion where that is recorded. */
  public List<TimelineFile> commits() {
    return commits;
  }

  /** The times of all writes, completed or not. */
  public NavigableSet<String> writeTimes() {
    return writeTimes;
  }

  /** Whether an instant of any action has begun, and not completed. */
  public boolean isPending(String time) {
    return pendingTimes.contains(time);
  }

  /**
   * Whether an instant is older than the active commits. It is then archived, failed or pending.
   */
  public boolean isBeforeStart(String time) {
    return start != null && time.compareTo(start) < 0;
  }
}
