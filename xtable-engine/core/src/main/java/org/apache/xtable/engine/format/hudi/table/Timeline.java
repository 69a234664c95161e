package org.apache.xtable.engine.format.hudi.table;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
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
  private static final Comparator<TimelineFile> BY_TIME = Comparator.comparing(TimelineFile::time);
  private static final Comparator<TimelineFile> BY_COMPLETION =
      Comparator.comparing(TimelineFile::completionTime);

  private final List<TimelineFile> files = new ArrayList<>();
  private final List<TimelineFile> commits = new ArrayList<>();
  private final NavigableSet<String> writeTimes = new TreeSet<>();
  private final Set<String> pendingTimes = new HashSet<>();
  private final String start;

  public Timeline(List<FileInfo> listing) {
    for (FileInfo file : listing) {
      TimelineFile.of(file).ifPresent(files::add);
    }
    files.sort(BY_TIME);
    Set<String> completed = new HashSet<>();
    Set<String> saved = new HashSet<>();
    for (TimelineFile file : files) {
      (file.isCompleted() ? completed : pendingTimes).add(file.time());
      if (file.isWrite()) {
        writeTimes.add(file.time());
        if (file.isCompleted()) {
          commits.add(file);
        }
      } else if (file.is(TimelineFile.SAVEPOINT)) {
        saved.add(file.time());
      }
    }
    pendingTimes.removeAll(completed);
    this.start = startOf(commits, saved);
    commits.sort(BY_COMPLETION);
  }

  /** Archival may skip a commit that has a savepoint, which then stands alone before a gap. */
  private static String startOf(List<TimelineFile> oldestFirst, Set<String> saved) {
    String time = "";
    for (TimelineFile commit : oldestFirst) {
      time = commit.time();
      if (!saved.contains(time)) {
        break;
      }
    }
    return time;
  }

  public NavigableSet<String> timesOf(Predicate<TimelineFile> isWanted) {
    NavigableSet<String> times = new TreeSet<>();
    for (TimelineFile file : files) {
      if (isWanted.test(file)) {
        times.add(file.time());
      }
    }
    return times;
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
