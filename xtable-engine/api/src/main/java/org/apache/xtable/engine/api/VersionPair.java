package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.time.ZoneId;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A mirror's version and the source version that it names, which must have the same rows. */
@AutoValue
public abstract class VersionPair {

  public static VersionPair of(
      TableVersion source,
      TableVersion mirror,
      Map<String, PartitionUnit> partitioning,
      boolean readOptimized,
      ZoneId zone,
      List<ReaderLimit> readerLimits) {
    return new AutoValue_VersionPair(
        source,
        mirror,
        Collections.unmodifiableMap(new LinkedHashMap<>(partitioning)),
        readOptimized,
        zone,
        readerLimits);
  }

  public abstract TableVersion source();

  public abstract TableVersion mirror();

  /** The top-level columns by which the source is partitioned, in order. */
  public abstract Map<String, PartitionUnit> partitioning();

  /** Whether the mirror stands for only the base files of a Hudi source. */
  public abstract boolean readOptimized();

  /** The zone in which the mirror read partition timestamps that have none, or else UTC. */
  public abstract ZoneId zone();

  /** Those of the mirror's version. */
  public abstract List<ReaderLimit> readerLimits();

  /** How much of a column's value the rows of one partition share. Time is counted in UTC. */
  public enum PartitionUnit {
    IDENTITY,
    YEAR,
    MONTH,
    DAY,
    HOUR
  }

  /** What to pass to a format's own reader to read one version of a source or a mirror. */
  @AutoValue
  public abstract static class TableVersion {

    public static TableVersion of(TableFormat format, String path, @Nullable String version) {
      return new AutoValue_VersionPair_TableVersion(format, path, Optional.ofNullable(version));
    }

    public abstract TableFormat format();

    /** The table's folder, or an Iceberg metadata file. */
    public abstract String path();

    /**
     * The Delta version, Iceberg snapshot or Hudi instant to travel to, unless the path says all.
     */
    public abstract Optional<String> version();
  }
}
