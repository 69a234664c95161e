package org.apache.xtable.engine.format.parquet;

import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;

/** The folders that a write keeps until all of its files are in place. */
final class WriteMarkers {
  /** A marker in which nothing has changed for this long is what a crashed job left. */
  private static final Duration LONGEST_SILENCE = Duration.ofHours(1);

  private static final String TEMPORARY = "_temporary";
  private static final List<String> PREFIXES =
      List.of(
          TEMPORARY,
          ".spark-staging-",
          ".hive-staging",
          "_tmp.",
          "__magic",
          "_impala_insert_staging");

  private final Storage storage;
  private final long start = System.currentTimeMillis();
  private final List<Location> undated = new ArrayList<>();

  /** Serves one listing, which starts now. */
  WriteMarkers(Storage storage) {
    this.storage = storage;
  }

  static boolean isMarker(FileInfo entry) {
    String name = entry.location().name();
    return entry.isFolder()
        && !SparkNames.isPartition(name)
        && PREFIXES.stream().anyMatch(name::startsWith);
  }

  /** S3A gives each folder the time of the call, and other object stores give none. */
  long timeOf(FileInfo entry) {
    long time = entry.modificationTime();
    boolean isMadeUp =
        entry.isFolder()
            && time >= start
            && time <= System.currentTimeMillis()
            && !storage.isLocal(entry.location());
    return isMadeUp ? ListedFolder.UNDATED : Math.max(time, ListedFolder.UNDATED);
  }

  /** Throws if a folder's entries show a write in progress. */
  void requireNoneIn(List<FileInfo> entries) {
    for (FileInfo entry : entries) {
      if (isMarker(entry)) {
        long time = lastChangeIn(entry);
        requireOld(entry.location(), time);
        if (time == ListedFolder.UNDATED && entry.location().name().equals(TEMPORARY)) {
          undated.add(entry.location());
        }
      }
    }
  }

  /**
   * On an object store, nothing dates a {@code _temporary} whose finished tasks have moved their
   * files out. Those files do.
   */
  void requireNoneBehind(Listing listing) {
    undated.forEach(
        marker ->
            requireOld(
                marker,
                listing
                    .files()
                    .mapToLong(ListedFile::modificationTime)
                    .max()
                    .orElse(ListedFolder.UNDATED)));
  }

  private void requireOld(Location marker, long time) {
    if (isRecent(time)) {
      throw ParquetHolds.WRITE_IN_PROGRESS.held(marker + " is in use");
    }
  }

  private boolean isRecent(long time) {
    return time > start - LONGEST_SILENCE.toMillis();
  }

  /** Looks no further than the first recent change. */
  private long lastChangeIn(FileInfo marker) {
    long last = timeOf(marker);
    List<Location> level = List.of(marker.location());
    while (!level.isEmpty() && !isRecent(last)) {
      List<FileInfo> entries =
          Parallel.map(level, storage::list).stream().flatMap(List::stream).collect(toList());
      last = entries.stream().mapToLong(this::timeOf).reduce(last, Math::max);
      level = entries.stream().filter(FileInfo::isFolder).map(FileInfo::location).collect(toList());
    }
    return last;
  }
}
