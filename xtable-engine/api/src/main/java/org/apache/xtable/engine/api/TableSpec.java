package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A source table and the mirrors wanted for it. */
@AutoValue
public abstract class TableSpec {
  public static final int LOWEST_ICEBERG_FORMAT_VERSION = 2;
  public static final int DEFAULT_HUDI_TABLE_VERSION = 6;
  public static final int DEFAULT_RETAINED_VERSIONS = 100;

  public static Builder builder(String name, String basePath, Collection<TableFormat> targets) {
    Set<TableFormat> inOrder = EnumSet.noneOf(TableFormat.class);
    inOrder.addAll(targets);
    return new AutoValue_TableSpec.Builder()
        .name(name)
        .basePath(basePath)
        .targets(Collections.unmodifiableSet(inOrder))
        .readOptimized(false)
        .hudiTableVersion(DEFAULT_HUDI_TABLE_VERSION)
        .hudiDataSkipping(false)
        .retainedVersions(DEFAULT_RETAINED_VERSIONS)
        .writerZone(ZoneId.systemDefault())
        .publications(Collections.emptyList());
  }

  /** What messages call the table. */
  public abstract String name();

  /** The table's folder, or an Iceberg table's current metadata file. */
  public abstract String basePath();

  public abstract Set<TableFormat> targets();

  /** Empty when the format is to be detected from the folder. */
  public abstract Optional<TableFormat> sourceFormat();

  /** Where the mirrors go, when that is not the base path. */
  public abstract Optional<String> dataPath();

  /** A name with dots between its parts. A Hudi mirror records it as its database. */
  public abstract Optional<String> namespace();

  /** For a Hudi source: comma-separated {@code column:TYPE[:pattern]}. Inferred when empty. */
  public abstract Optional<String> partitionSpec();

  /** Whether to mirror only the base files of a Hudi merge-on-read table. */
  public abstract boolean readOptimized();

  /** 2 or 3. Empty for the lowest that the table's columns allow. */
  public abstract Optional<Integer> icebergFormatVersion();

  /** 6 or 9. */
  public abstract int hudiTableVersion();

  /** Whether a Hudi mirror has the bounds of every column, which Hudi's reader can misuse. */
  public abstract boolean hudiDataSkipping();

  /** Whether any mirror needs the minimum and maximum values of a Delta source's columns. */
  public boolean hasMirrorWithBounds() {
    return hudiDataSkipping() || targets().contains(TableFormat.ICEBERG);
  }

  /** How many of a mirror's commits stay readable by time travel, at least, if the heap allows. */
  public abstract int retainedVersions();

  /** The zone of partition timestamps that the source stores without one, if the user gives it. */
  public abstract Optional<ZoneId> partitionTimeZone();

  /**
   * The job's zone, which stands in for {@link #partitionTimeZone} until a mirror has stored one.
   */
  public abstract ZoneId writerZone();

  /** The catalog entries that the mirrors should have. */
  public abstract List<Publication> publications();

  @AutoValue.Builder
  public abstract static class Builder {
    abstract Builder name(String value);

    abstract Builder basePath(String value);

    abstract Builder targets(Set<TableFormat> value);

    public abstract Builder sourceFormat(@Nullable TableFormat value);

    public abstract Builder dataPath(@Nullable String value);

    public abstract Builder namespace(@Nullable String value);

    public abstract Builder partitionSpec(@Nullable String value);

    public abstract Builder readOptimized(boolean value);

    public abstract Builder icebergFormatVersion(@Nullable Integer value);

    public abstract Builder hudiTableVersion(int value);

    public abstract Builder hudiDataSkipping(boolean value);

    public abstract Builder retainedVersions(int value);

    public abstract Builder partitionTimeZone(@Nullable ZoneId value);

    public abstract Builder writerZone(ZoneId value);

    public abstract Builder publications(List<Publication> value);

    public abstract TableSpec build();
  }
}
