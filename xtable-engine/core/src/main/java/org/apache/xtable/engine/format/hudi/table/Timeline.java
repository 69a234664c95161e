package org.apache.xtable.engine.format.hudi.table;

import static java.util.stream.Collectors.toCollection;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * A table's active timeline at one moment: its instants (commits and other actions), less those
 * that Hudi has moved to the archive.
 */
public final class Timeline {
  private final List<TimelineFile> files = new ArrayList<>();
  private final List<TimelineFile> commits = new ArrayList<>();
  private final NavigableSet<String> writeTimes;
  private final Set<String> pendingTimes;
  private final String start;

  public Timeline(List<FileInfo> listing) {
    listing.forEach(file -> TimelineFile.of(file).ifPresent(files::add));
    files.sort(Comparator.comparing(TimelineFile::time));
    files.stream().filter(file -> file.isWrite() && file.isCompleted()).forEach(commits::add);
    commits.sort(Comparator.comparing(TimelineFile::completionTime));
    this.writeTimes = timesOf(TimelineFile::isWrite);
    this.pendingTimes = timesOf(file -> !file.isCompleted());
    pendingTimes.removeAll(timesOf(TimelineFile::isCompleted));
    // Archival may skip a commit that has a savepoint, which then stands alone before a gap.
    NavigableSet<String> times = timesOf(file -> file.isWrite() && file.isCompleted());
    String newest = times.isEmpty() ? "" : times.last();
    times.removeAll(timesOf(file -> file.is(TimelineFile.SAVEPOINT)));
    this.start = times.isEmpty() ? newest : times.first();
  }

  public NavigableSet<String> timesOf(Predicate<TimelineFile> isWanted) {
    return files.stream()
        .filter(isWanted)
        .map(TimelineFile::time)
        .collect(toCollection(TreeSet::new));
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

  /** Whether a time is before the active commits, so its instant is archived, failed or pending. */
  public boolean isBeforeStart(String time) {
    return time.compareTo(start) < 0;
  }
}
