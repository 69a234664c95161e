package org.apache.xtable.engine.storage.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * Names the files that serve one write, and finds those that a killed writer left. No name holds
 * that of the file being written, or Hudi's readers would take one beside a log for a log.
 */
public final class Leftovers {
  private static final String SUFFIX = ".xtable.tmp";
  private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

  private Leftovers() {}

  public static Location temporaryBeside(Location file) {
    return file.parent().child("." + UUID.randomUUID() + SUFFIX);
  }

  public static Location intentBeside(Location file) {
    return file.parent().child(intentPrefix(file) + UUID.randomUUID() + SUFFIX);
  }

  /** What the names of all writers' intents for one file start with. */
  static String intentPrefix(Location file) {
    return ".intent-" + UUID.nameUUIDFromBytes(file.name().getBytes(UTF_8)) + "-";
  }

  /** The listing's newest file stands in for the store's clock. */
  public static List<Location> abandonedIn(List<FileInfo> listing) {
    long now =
        listing.stream()
            .filter(file -> !file.isFolder())
            .mapToLong(FileInfo::modificationTime)
            .max()
            .orElse(0);
    return listing.stream()
        .filter(file -> file.modificationTime() < now - ABANDONED_AFTER.toMillis())
        .map(FileInfo::location)
        .filter(file -> file.name().startsWith(".") && file.name().endsWith(SUFFIX))
        .collect(toList());
  }
}
