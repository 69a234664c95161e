package org.apache.xtable.engine.format.parquet;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillSet;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.storage.Storage;

/** All of a table's files at one moment, which is what stands in for a commit. */
final class Listing {
  /** Spark, Flink and Arrow put the id of the write into each of its files' names. */
  private static final Pattern WRITE_ID =
      Pattern.compile("\\p{XDigit}{8}(-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");

  /** What says which files there are. */
  enum Origin {
    FOLDERS,
    SINK_LOG,
    CATALOG
  }

  private final Origin origin;
  private final String declaration;
  private final String declaredPartitioning;
  private final NavigableMap<String, ListedFolder> folders;
  private final String token;
  private final Optional<ListedFolder> anyShelved;

  /** The memory that one sync's listings take. The files that the heap cannot spare are shelved. */
  static final class Room {
    private static final long BYTES_PER_FILE = 250;
    private static final long BYTES_PER_SHELVED_FILE = 4;

    private final Storage storage;
    private long filesOnHeap;
    private long keptBytes;

    Room(Storage storage) {
      this.storage = storage;
    }

    /** Counts a listing that an earlier sync has left on the heap. */
    void count(Listing remembered) {
      filesOnHeap += remembered.fileCount();
      storage.memory().lend(Room.class, BYTES_PER_FILE * filesOnHeap);
    }

    ListedFolder take(ListedFolder folder) {
      MemoryAccount memory = storage.memory();
      keptBytes += MemoryAccount.BYTES_PER_FILE;
      if (!folder.sharesFiles() && folder.fileCount() > 0) {
        // A folder is listed and decoded whole.
        memory.requireRoomForFiles(folder.fileCount());
        if (memory.mayBuffer(Room.class, BYTES_PER_FILE * (filesOnHeap + folder.fileCount()))) {
          filesOnHeap += folder.fileCount();
        } else {
          folder.shelve(storage);
          keptBytes += BYTES_PER_SHELVED_FILE * folder.fileCount();
        }
      }
      memory.keep(Listing.class, keptBytes);
      return folder;
    }
  }

  /** The texts are those of {@link Declaration}, and empty for a table that has only a path. */
  Listing(
      Storage storage,
      Origin origin,
      String declaration,
      String declaredPartitioning,
      NavigableMap<String, ListedFolder> folders) {
    this.origin = origin;
    this.declaration = declaration;
    this.declaredPartitioning = declaredPartitioning;
    this.folders = folders;
    this.anyShelved = folders.values().stream().filter(ListedFolder::isShelved).findAny();
    // A folder without files does not count, since a Hudi mirror may have made it.
    this.token =
        TextDigest.hexOf(
            folders.values().stream()
                .filter(folder -> folder.fileCount() > 0)
                .map(folder -> folder.digest(storage))
                .collect(joining("", declaration, "")));
  }

  Origin origin() {
    return origin;
  }

  String declaration() {
    return declaration;
  }

  String declaredPartitioning() {
    return declaredPartitioning;
  }

  /** By name. */
  NavigableMap<String, ListedFolder> folders() {
    return Collections.unmodifiableNavigableMap(folders);
  }

  /** Equal for two listings of the same files under the same declaration. */
  String token() {
    return token;
  }

  long fileCount() {
    return folders.values().stream().mapToLong(ListedFolder::fileCount).sum();
  }

  boolean isShelved() {
    return anyShelved.isPresent();
  }

  /** Whether some of its files went with the sync that listed them. */
  boolean isLost() {
    return anyShelved.filter(ListedFolder::isLost).isPresent();
  }

  Stream<ListedFile> files() {
    return folders.values().stream().flatMap(folder -> folder.files().stream());
  }

  Optional<Location> anyFile() {
    return folders.values().stream()
        .filter(folder -> folder.fileCount() > 0)
        .findFirst()
        .map(folder -> folder.locate(folder.files().get(0)));
  }

  /** A folder and all below it. */
  Map<String, ListedFolder> subtree(String name) {
    Map<String, ListedFolder> found =
        new HashMap<>(folders.subMap(name + '/', name + (char) ('/' + 1)));
    Optional.ofNullable(folders.get(name)).ifPresent(folder -> found.put(name, folder));
    return found;
  }

  /** Whether a later listing only adds files, and none of a write that this one has a part of. */
  boolean hasWholeWritesOf(Listing later, MemoryAccount memory) {
    try (SpillSet writes = new SpillSet(memory)) {
      files().flatMap(Listing::writeOf).forEach(writes::add);
      return filesMissingFrom(later).findAny().isEmpty()
          && later.filesMissingFrom(this).flatMap(Listing::writeOf).noneMatch(writes::contains);
    }
  }

  private Stream<ListedFile> filesMissingFrom(Listing other) {
    return folders.values().stream()
        .flatMap(folder -> folder.filesNotIn(other.folders.get(folder.name())));
  }

  private static Stream<String> writeOf(ListedFile file) {
    return WRITE_ID.matcher(file.name()).results().map(id -> id.group());
  }
}
