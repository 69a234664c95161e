package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What to pass to a format's own reader to read one version of a source or a mirror. */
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
