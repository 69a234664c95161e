package org.apache.xtable.spark.table;

import com.google.auto.value.AutoValue;
import org.apache.xtable.engine.api.TableFormat;

/** A folder that a command is about to change, and the format in which it takes it. */
@AutoValue
public abstract class WrittenFolder {

  public static WrittenFolder of(TableFormat format, String folder, boolean isPublishedEntry) {
    return new AutoValue_WrittenFolder(format, folder, isPublishedEntry);
  }

  public abstract TableFormat format();

  public abstract String folder();

  /** Whether the command names a Hudi entry that a sync made, which may outlive its mirror. */
  public abstract boolean isPublishedEntry();
}
