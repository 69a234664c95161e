package org.apache.xtable.spark.table;

import com.google.auto.value.AutoValue;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.xtable.engine.api.TableFormat;

/** A folder that a command is about to change, and the format in which it takes it. */
@AutoValue
public abstract class WrittenFolder {

  public static WrittenFolder of(TableFormat format, String folder, boolean isPublishedEntry) {
    return new AutoValue_WrittenFolder(format, folder, isPublishedEntry, Collections.emptyMap());
  }

  /**
   * Takes, of a command's or an entry's options, those that the format's writer hands to Hadoop.
   * That is how Unity's connector gives Delta the credentials that it vends.
   */
  public WrittenFolder withOptions(Map<String, String> options) {
    Map<String, String> settings = new HashMap<>(hadoopSettings());
    options.forEach(
        (key, value) -> {
          if (format() == TableFormat.DELTA && (key.startsWith("fs.") || key.startsWith("dfs."))) {
            settings.put(key, value);
          }
        });
    return new AutoValue_WrittenFolder(format(), folder(), isPublishedEntry(), settings);
  }

  public abstract TableFormat format();

  public abstract String folder();

  /** Whether the command names an entry that a sync made, which may outlive its mirror. */
  public abstract boolean isPublishedEntry();

  /** What the write adds to the job's Hadoop settings. It may hold secrets. */
  public abstract Map<String, String> hadoopSettings();

  @Override
  public final String toString() {
    return format() + " at " + folder();
  }
}
