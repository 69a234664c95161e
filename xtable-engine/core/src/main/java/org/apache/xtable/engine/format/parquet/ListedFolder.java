package org.apache.xtable.engine.format.parquet;

import static java.util.Comparator.comparing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/** The files directly in one folder. */
final class ListedFolder {
  /** Object stores keep no time for a folder. */
  static final long UNDATED = 0;

  private final String name;
  private final Location location;
  private final List<String> values;
  private final long modificationTime;
  private final List<ListedFile> files;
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
    this.files = new ArrayList<>(files);
    this.files.sort(comparing(ListedFile::name));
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

  /** In the order of their names. */
  List<ListedFile> files() {
    return files;
  }

  Location locate(ListedFile file) {
    return location.child(file.name());
  }

  boolean has(ListedFile file) {
    int index = indexOf(file);
    return index >= 0 && files.get(index).isSameAs(file);
  }

  private int indexOf(ListedFile file) {
    return Collections.binarySearch(files, file, comparing(ListedFile::name));
  }

  /** Takes over the unchanged files of an earlier look, with what is known of their footers. */
  ListedFolder after(@Nullable ListedFolder earlier) {
    if (earlier != null && earlier.location.equals(location)) {
      files.replaceAll(file -> earlier.has(file) ? earlier.files.get(earlier.indexOf(file)) : file);
    }
    return this;
  }

  /** Mirrors store this, so it must be the same in every process, and in every release. */
  String digest(Storage storage) {
    if (digest == null) {
      StringBuilder text = new StringBuilder(name).append('\0');
      if (!values.isEmpty()) {
        text.append(storage.portableName(location)).append('\0');
      }
      files.forEach(file -> text.append(file.name()).append('/').append(file.stamp()).append('\0'));
      digest = TextDigest.hexOf(text.toString());
    }
    return digest;
  }
}
