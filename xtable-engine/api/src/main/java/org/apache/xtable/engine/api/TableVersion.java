package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One version of a source or a mirror, as its format's own reader is asked for it. */
@AutoValue
public abstract class TableVersion {

  public static TableVersion of(TableFormat format, String path, @Nullable String version) {
    return new AutoValue_TableVersion(format, path, Optional.ofNullable(version));
  }

  public abstract TableFormat format();

  /** The table's folder, or an Iceberg metadata file. */
  public abstract String path();

  /** The Delta version, Iceberg snapshot or Hudi instant to travel to, unless the path says all. */
  public abstract Optional<String> version();
}
