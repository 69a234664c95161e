package org.apache.xtable.engine.format.hudi.table;

import com.google.auto.value.AutoValue;

/** Identifies a file group: the successive versions of one data file, and their logs. */
@AutoValue
public abstract class FileGroup {

  public static FileGroup of(String folder, String id) {
    return new AutoValue_FileGroup(folder, id);
  }

  /** The partition's path below the table's folder. Empty for the table's folder itself. */
  public abstract String folder();

  public abstract String id();

  /** The path, from the table's folder, of a file in this group's partition. */
  public String pathOf(String fileName) {
    return folder().isEmpty() ? fileName : folder() + "/" + fileName;
  }
}
