package org.apache.xtable.engine.format.hudi.table;

import org.jspecify.annotations.Nullable;

/** Identifies a file group: the successive versions of one data file, and their logs. */
public final class FileGroup {
  private final String folder;
  private final String id;

  public FileGroup(String folder, String id) {
    this.folder = folder;
    this.id = id;
  }

  /** The partition's path below the table's folder. Empty for the table's folder itself. */
  public String folder() {
    return folder;
  }

  public String id() {
    return id;
  }

  /** The path, from the table's folder, of a file in this group's partition. */
  public String pathOf(String fileName) {
    return folder.isEmpty() ? fileName : folder + "/" + fileName;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FileGroup
        && folder.equals(((FileGroup) other).folder)
        && id.equals(((FileGroup) other).id);
  }

  @Override
  public int hashCode() {
    return 31 * folder.hashCode() + id.hashCode();
  }
}
