package org.apache.xtable.spark.table;

import org.apache.xtable.engine.api.TableFormat;

/** A folder that a command is about to change, and the format in which it takes it. */
public final class WrittenFolder {
  private final TableFormat format;
  private final String folder;
  private final boolean isPublishedEntry;

  public WrittenFolder(TableFormat format, String folder, boolean isPublishedEntry) {
    this.format = format;
    this.folder = folder;
    this.isPublishedEntry = isPublishedEntry;
  }

  public TableFormat format() {
    return format;
  }

  public String folder() {
    return folder;
  }

  /** Whether the command names a Hudi entry that a sync made, which may outlive its mirror. */
  public boolean isPublishedEntry() {
    return isPublishedEntry;
  }
}
