package org.apache.xtable.engine.storage.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * Names temporary and intent files, and finds those that a killed writer left. These names never
 * contain the real file's name, because Hudi's readers would then take them for log files.
 */
public final class Leftovers {
  private static final String SUFFIX = ".xtable.tmp";
  private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

  /** Names count up from a random one, as drawing each costs more than creating a local file. */
  private static final UUID FIRST_NAME = UUID.randomUUID();

  private static final AtomicLong NAMES = new AtomicLong(FIRST_NAME.getLeastSignificantBits());

  private Leftovers() {}

  private static UUID nextName() {
    return new UUID(FIRST_NAME.getMostSignificantBits(), NAMES.getAndIncrement());
  }

  static Location temporaryBeside(Location file) {
    return file.parent().child("." + nextName() + SUFFIX);
  }

  /** A new name for a file that others recognize by its kind, and that its writer deletes soon. */
  public static Location temporaryIn(Location folder, String kind) {
    return folder.child("." + kind + "-" + UUID.randomUUID() + SUFFIX);
  }

  public static boolean isTemporary(Location file, String kind) {
    return file.name().startsWith("." + kind + "-") && file.name().endsWith(SUFFIX);
  }

  static Location intentBeside(Location file) {
    return file.parent().child(intentPrefix(file) + UUID.randomUUID() + SUFFIX);
  }

  /** What the names of all writers' intents for one file start with. */
  static String intentPrefix(Location file) {
    return ".intent-" + UUID.nameUUIDFromBytes(file.name().getBytes(UTF_8)) + "-";
  }

  /** Our files that are an hour older than the listing's newest, which stands in for a clock. */
  public static List<Location> abandonedIn(List<FileInfo> listing) {
    List<FileInfo> ours = new ArrayList<>();
    for (FileInfo file : listing) {
      if (file.location().toString().endsWith(SUFFIX) && file.location().name().startsWith(".")) {
        ours.add(file);
      }
    }
    if (ours.isEmpty()) {
      return List.of();
    }
    long now =
        listing.stream()
            .filter(file -> !file.isFolder() && !Postdating.isPostdated(file))
            .mapToLong(FileInfo::modificationTime)
            .max()
            .orElse(0);
    return ours.stream()
        .filter(file -> file.modificationTime() < now - ABANDONED_AFTER.toMillis())
        .map(FileInfo::location)
        .collect(toList());
  }
}
