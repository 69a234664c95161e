package org.apache.xtable.engine.format.parquet;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** The files directly in one folder. They lie on the heap, or else on the sync's shelf. */
final class ListedFolder {
  /** Object stores keep no time for a folder. */
  static final long UNDATED = 0;

  private final String name;
  private final Location location;
  private final List<String> values;
  private final long modificationTime;
  private final int fileCount;
  private List<ListedFile> onHeap;
  private @Nullable Shelved shelved;
  private boolean sharesFiles;
  private @Nullable String digest;

  /**
   * Takes the files in any order.
   *
   * @param name the path below the table's folder, or the name of a registered partition
   * @param values those of a registered partition, and none for any other folder
   */
  ListedFolder(
      String name,
      Location location,
      List<String> values,
      long modificationTime,
      List<ListedFile> files) {
    this.name = name;
    this.location = location;
    this.values = values;
    this.modificationTime = modificationTime;
    this.fileCount = files.size();
    this.onHeap = new ArrayList<>(files);
    this.onHeap.sort(comparing(ListedFile::name));
  }

  String name() {
    return name;
  }

  Location location() {
    return location;
  }

  List<String> values() {
    return values;
  }

  long modificationTime() {
    return modificationTime;
  }

  int fileCount() {
    return fileCount;
  }

  /** In the order of their names. Each call decodes those of a shelved folder again. */
  List<ListedFile> files() {
    return shelved == null ? onHeap : shelved.files();
  }

  static List<ListedFile> filesAmong(List<FileInfo> entries) {
    return entries.stream()
        .filter(entry -> !entry.isFolder() && SparkNames.isListed(entry.location().name()))
        .map(ListedFile::of)
        .collect(toList());
  }

  Location locate(ListedFile file) {
    return location.child(file.name());
  }

  /** The files that another look at this folder, if there was one, does not show as they are. */
  Stream<ListedFile> filesNotIn(@Nullable ListedFolder other) {
    if (other == null) {
      return files().stream();
    }
    if (shelved == null ? onHeap.equals(other.onHeap) : shelved.equals(other.shelved)) {
      return Stream.empty();
    }
    List<ListedFile> others = other.files();
    return files().stream().filter(file -> sameAmong(others, file).isEmpty());
  }

  private static Optional<ListedFile> sameAmong(List<ListedFile> files, ListedFile file) {
    int index = Collections.binarySearch(files, file, comparing(ListedFile::name));
    return index < 0 ? Optional.empty() : Optional.of(files.get(index)).filter(file::isSameAs);
  }

  /** Takes over the unchanged files of an earlier look, with what is known of their footers. */
  ListedFolder after(@Nullable ListedFolder earlier) {
    if (earlier != null && earlier.location.equals(location)) {
      List<ListedFile> before = earlier.files();
      onHeap.replaceAll(file -> sameAmong(before, file).orElse(file));
      if (onHeap.equals(before)) {
        sharesFiles = true;
        onHeap = earlier.onHeap;
        shelved = earlier.shelved;
      }
    }
    return this;
  }

  /** Whether its files take no room beside those of the earlier look. */
  boolean sharesFiles() {
    return sharesFiles;
  }

  /** Moves the files off the heap, but for a reference to each one's schema. */
  void shelve(Storage storage) {
    shelved = new Shelved(storage);
    onHeap = List.of();
  }

  boolean isShelved() {
    return shelved != null;
  }

  /** Whether its files went with the end of a sync. */
  boolean isLost() {
    return shelved != null && shelved.shelf.isClosed();
  }

  /** Mirrors store this, so it must be the same in every process, and in every release. */
  String digest(Storage storage) {
    if (digest == null) {
      StringBuilder text = new StringBuilder(name).append('\0');
      if (!values.isEmpty()) {
        text.append(storage.portableName(location)).append('\0');
      }
      files()
          .forEach(file -> text.append(file.name()).append('/').append(file.stamp()).append('\0'));
      digest = TextDigest.hexOf(text.toString());
    }
    return digest;
  }

  private final class Shelved {
    private final Storage storage;
    private final SpillMap<byte[]> shelf;
    private final String key;
    private final @Nullable FileSchema[] schemas;

    Shelved(Storage storage) {
      this.storage = storage;
      this.shelf = storage.memory().shelf();
      this.key = location + "\0" + digest(storage);
      this.schemas =
          onHeap.stream().map(file -> file.schema().orElse(null)).toArray(FileSchema[]::new);
      shelf.putIfAbsent(key, ListedFile.LIST.toBytes(onHeap));
    }

    List<ListedFile> files() {
      return ListedFile.withSchemas(
          shelf.isClosed()
              ? listAgain()
              : ListedFile.LIST.fromBytes(requireNonNull(shelf.get(key))),
          schemas);
    }

    /** An inspection looks at the files after its dry run has ended. */
    private List<ListedFile> listAgain() {
      ListedFolder now =
          new ListedFolder(
              name, location, values, modificationTime, filesAmong(storage.list(location)));
      if (!now.digest(storage).equals(digest(storage))) {
        throw ParquetHolds.WRITE_IN_PROGRESS.held("the files in " + location + " have changed");
      }
      return now.onHeap;
    }
  }
}
