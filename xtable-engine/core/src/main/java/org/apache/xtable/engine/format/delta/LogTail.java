package org.apache.xtable.engine.format.delta;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.FileInfo;
import org.apache.xtable.engine.storage.Parallel;
import org.apache.xtable.engine.storage.Storage;

/**
 * Finds the end of a long log by its last checkpoint. Hadoop cannot list a folder from a name on,
 * and a month of a stream's commits takes an object store a hundred pages.
 */
final class LogTail {
  /** With a checksum file for each commit, a shorter log is listed in one page. */
  private static final int LONG_LOG_COMMITS = 500;

  private static final int COMMITS_AT_ONCE = 16;
  private static final int MAX_PARTS = 100;

  private LogTail() {}

  /** The last checkpoint and the commits from it on. Empty if the log is short, or in any doubt. */
  static Optional<LogListing> find(Storage storage, LogFolder folder) {
    JsonNode hint = Checkpoints.readLast(storage, folder);
    long start = hint.path("version").asLong();
    if (start < LONG_LOG_COMMITS || hint.path("parts").asLong() > MAX_PARTS) {
      return Optional.empty();
    }
    List<FileInfo> files = new ArrayList<>(lookUp(storage, checkpointFiles(folder, start, hint)));
    // Goes on past a missing commit, so that a gap is not taken for the end.
    for (long next = start; files.addAll(commitsFrom(next, storage, folder)); ) {
      next += COMMITS_AT_ONCE;
    }
    LogListing tail = new LogListing(files);
    // A log loses its oldest commits first, so this one shows that the hint is not stale.
    return tail.commits().containsKey(start)
        ? tail.latestVersion().flatMap(tail::segment).map(whole -> tail)
        : Optional.empty();
  }

  private static List<Location> checkpointFiles(LogFolder folder, long version, JsonNode hint) {
    String named = hint.path("v2Checkpoint").path("path").asText();
    if (named.matches("[\\w.-]+")) {
      return List.of(folder.location().child(named));
    }
    int parts = hint.path("parts").asInt();
    return parts > 1
        ? IntStream.rangeClosed(1, parts)
            .mapToObj(part -> folder.checkpointPart(version, part, parts))
            .collect(toList())
        : List.of(folder.checkpoint(version));
  }

  private static List<FileInfo> commitsFrom(long first, Storage storage, LogFolder folder) {
    return lookUp(
        storage,
        LongStream.range(first, first + COMMITS_AT_ONCE)
            .mapToObj(folder::commit)
            .collect(toList()));
  }

  private static List<FileInfo> lookUp(Storage storage, List<Location> files) {
    return Parallel.map(files, storage::find).stream().flatMap(Optional::stream).collect(toList());
  }
}
