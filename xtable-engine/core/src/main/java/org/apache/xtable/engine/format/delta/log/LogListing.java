package org.apache.xtable.engine.format.delta.log;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.FileInfo;

/** The commits and complete checkpoints in a log, at one moment. */
public final class LogListing {
  private static final Pattern CHECKPOINT =
      Pattern.compile(
          "(\\d{20})\\.checkpoint(?:\\.\\d{10}\\.(\\d{10})|\\.[0-9a-fA-F-]{36})?\\.(?:parquet|json)");

  private final List<FileInfo> allFiles;
  private final NavigableMap<Long, FileInfo> commits = new TreeMap<>();
  private final NavigableMap<Long, List<FileInfo>> checkpoints = new TreeMap<>();

  LogListing(List<FileInfo> allFiles) {
    Map<String, List<FileInfo>> parts = new HashMap<>();
    this.allFiles = allFiles;
    for (FileInfo file : allFiles) {
      String name = file.location().name();
      if (isCommit(name)) {
        commits.put(Long.parseLong(name.substring(0, LogFolder.VERSION_DIGITS)), file);
      } else if (name.startsWith(".checkpoint", LogFolder.VERSION_DIGITS) && file.size() > 0) {
        Matcher checkpoint = CHECKPOINT.matcher(name);
        if (!checkpoint.matches()) {
          continue;
        }
        String partCount = checkpoint.group(2);
        List<FileInfo> found =
            partCount == null
                ? new ArrayList<>()
                : parts.computeIfAbsent(checkpoint.group(1) + partCount, key -> new ArrayList<>());
        found.add(file);
        if (partCount == null || found.size() == Integer.parseInt(partCount)) {
          checkpoints.put(Long.parseLong(checkpoint.group(1)), found);
        }
      }
    }
  }

  private static boolean isCommit(String name) {
    if (name.length() != LogFolder.VERSION_DIGITS + LogFolder.COMMIT_SUFFIX.length()
        || !name.endsWith(LogFolder.COMMIT_SUFFIX)) {
      return false;
    }
    char[] letters = name.toCharArray();
    int digits = 0;
    while (letters[digits] >= '0' && letters[digits] <= '9') {
      digits++;
    }
    return digits == LogFolder.VERSION_DIGITS;
  }

  /** Takes a catalog's commits in place of the published ones, and drops all later versions. */
  void follow(Map<Long, FileInfo> ratified, long latestVersion) {
    commits.putAll(ratified);
    commits.tailMap(latestVersion, false).clear();
    checkpoints.tailMap(latestVersion, false).clear();
  }

  public List<FileInfo> allFiles() {
    return allFiles;
  }

  public NavigableMap<Long, FileInfo> commits() {
    return commits;
  }

  public NavigableMap<Long, List<FileInfo>> checkpoints() {
    return checkpoints;
  }

  /** The newest version, or -1 if there is none. */
  public long latestVersion() {
    return Math.max(
        commits.isEmpty() ? -1 : commits.lastKey(),
        checkpoints.isEmpty() ? -1 : checkpoints.lastKey());
  }

  /** The files from which a version is rebuilt, or empty if some of them are gone. */
  Optional<Segment> segment(long version) {
    Map.Entry<Long, List<FileInfo>> checkpoint = checkpoints.floorEntry(version);
    long base = checkpoint == null ? -1 : checkpoint.getKey();
    NavigableMap<Long, FileInfo> later = commits.subMap(base, false, version, true);
    if (later.size() != version - base) {
      return Optional.empty();
    }
    return Optional.of(
        new Segment(
            checkpoint == null ? List.of() : checkpoint.getValue(),
            new ArrayList<>(later.descendingMap().values())));
  }

  boolean has(Location file) {
    return allFiles.stream().anyMatch(listed -> listed.location().equals(file));
  }

  /** A checkpoint, if there is one, and the commits after it. */
  static final class Segment {
    final List<FileInfo> checkpoint;
    final List<FileInfo> commitsNewestFirst;

    private Segment(List<FileInfo> checkpoint, List<FileInfo> commitsNewestFirst) {
      this.checkpoint = checkpoint;
      this.commitsNewestFirst = commitsNewestFirst;
    }
  }
}
