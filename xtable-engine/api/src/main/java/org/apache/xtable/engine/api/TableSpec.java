package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.xtable.engine.api.CatalogSpec.JobCatalogs;
import org.jspecify.annotations.Nullable;

/** A source table and the mirrors wanted for it. */
@AutoValue
public abstract class TableSpec {
  public static final int LOWEST_ICEBERG_FORMAT_VERSION = 2;
  public static final int DEFAULT_HUDI_TABLE_VERSION = 6;
  public static final int DEFAULT_RETAINED_VERSIONS = 100;

  /** A table property that starts with this is a setting. */
  public static final String PROPERTY_PREFIX = "xtable.";

  /** The settings that shape a mirror, and that it keeps until another value is given. */
  public enum Kept {
    PARTITION_SPEC("partitionSpec", null),
    READ_OPTIMIZED("readOptimized", null),
    RETAINED_VERSIONS("retainedVersions", null),
    SIDE_FILES("sideFiles", null),
    DELTA_VECTOR_COPIES("deltaVectorCopies", TableFormat.DELTA),
    DELTA_KEEP_PARTITIONS("deltaKeepPartitions", TableFormat.DELTA),
    ICEBERG_FORMAT_VERSION("icebergFormatVersion", TableFormat.ICEBERG),
    HUDI_TABLE_VERSION("hudiTableVersion", TableFormat.HUDI),
    HUDI_DATA_SKIPPING("hudiDataSkipping", TableFormat.HUDI);

    private final String key;
    private final @Nullable TableFormat onlyTarget;

    Kept(String key, @Nullable TableFormat onlyTarget) {
      this.key = key;
      this.onlyTarget = onlyTarget;
    }

    /** Its name in a cursor. */
    public String key() {
      return key;
    }

    public boolean shapes(TableFormat target) {
      return onlyTarget == null || onlyTarget == target;
    }
  }

  /** The properties that are settings, or are meant to be. */
  public static Map<String, String> oursAmong(Map<String, String> properties) {
    Map<String, String> ours = new TreeMap<>(properties);
    ours.keySet()
        .removeIf(
            key ->
                !key.trim().regionMatches(true, 0, PROPERTY_PREFIX, 0, PROPERTY_PREFIX.length()));
    return ours;
  }

  public static Builder builder(String name, String basePath, Collection<TableFormat> targets) {
    Set<TableFormat> inOrder = EnumSet.noneOf(TableFormat.class);
    inOrder.addAll(targets);
    return new AutoValue_TableSpec.Builder()
        .name(name)
        .basePath(basePath)
        .targets(Collections.unmodifiableSet(inOrder))
        .given(Collections.emptyMap())
        .writerZone(ZoneId.systemDefault())
        .catalogs(JobCatalogs.NONE)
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

  /** The text of each of these settings that has been given. The others have their defaults. */
  public abstract Map<Kept, String> given();

  /** For a Hudi source: comma-separated {@code column:TYPE[:pattern]}. Inferred when empty. */
  public Optional<String> partitionSpec() {
    return find(Kept.PARTITION_SPEC).filter(text -> !text.equalsIgnoreCase("auto"));
  }

  /** Whether to mirror only the base files of a Hudi merge-on-read table. */
  public boolean readOptimized() {
    return Boolean.parseBoolean(given().get(Kept.READ_OPTIMIZED));
  }

  /** Whether a mirror may hold Parquet files of its own, for rows that it cannot share. */
  public boolean sideFiles() {
    return Boolean.parseBoolean(given().get(Kept.SIDE_FILES));
  }

  /** Whether a Delta mirror puts its vectors where Trino reads them, and restores lost ones. */
  public boolean deltaVectorCopies() {
    return Boolean.parseBoolean(given().get(Kept.DELTA_VECTOR_COPIES));
  }

  /** Whether a Delta mirror stays partitioned although its folders' names misspell the values. */
  public boolean deltaKeepPartitions() {
    return Boolean.parseBoolean(given().get(Kept.DELTA_KEEP_PARTITIONS));
  }

  /** 2 or 3. Empty for the lowest that the table's columns allow. */
  public Optional<Integer> icebergFormatVersion() {
    return find(Kept.ICEBERG_FORMAT_VERSION).map(Integer::valueOf);
  }

  /** 6 or 9. */
  public int hudiTableVersion() {
    return find(Kept.HUDI_TABLE_VERSION).map(Integer::valueOf).orElse(DEFAULT_HUDI_TABLE_VERSION);
  }

  /** Whether a Hudi mirror has the bounds of every column, which Hudi's reader can misuse. */
  public boolean hudiDataSkipping() {
    return Boolean.parseBoolean(given().get(Kept.HUDI_DATA_SKIPPING));
  }

  /** Whether any mirror needs the minimum and maximum values of a Delta source's columns. */
  public boolean hasMirrorWithBounds() {
    return hudiDataSkipping() || targets().contains(TableFormat.ICEBERG);
  }

  /** How many of a mirror's commits stay readable by time travel, at least, if the heap allows. */
  public int retainedVersions() {
    return find(Kept.RETAINED_VERSIONS).map(Integer::valueOf).orElse(DEFAULT_RETAINED_VERSIONS);
  }

  private Optional<String> find(Kept setting) {
    return Optional.ofNullable(given().get(setting));
  }

  /** The zone of partition timestamps that the source stores without one, if the user gives it. */
  public abstract Optional<ZoneId> partitionTimeZone();

  /**
   * The job's zone, which stands in for {@link #partitionTimeZone} until a mirror has stored one.
   */
  public abstract ZoneId writerZone();

  /** The catalog entries that the mirrors should have. */
  public abstract List<Publication> publications();

  public abstract JobCatalogs catalogs();

  public TableSpec withOnly(TableFormat target) {
    return toBuilder().targets(Collections.singleton(target)).build();
  }

  public TableSpec withDataPath(String folder) {
    return toBuilder().dataPath(folder).build();
  }

  public TableSpec withSideFiles() {
    return toBuilder().sideFiles(true).build();
  }

  /** Takes these values for the settings that have not been given. */
  public TableSpec orElse(Map<Kept, String> stored) {
    Map<Kept, String> all = new TreeMap<>(stored);
    all.putAll(given());
    return toBuilder().given(all).build();
  }

  abstract Builder toBuilder();

  @AutoValue.Builder
  public abstract static class Builder {
    abstract Builder name(String value);

    abstract Builder basePath(String value);

    abstract Builder targets(Set<TableFormat> value);

    public abstract Builder sourceFormat(@Nullable TableFormat value);

    public abstract Builder dataPath(@Nullable String value);

    public abstract Builder namespace(@Nullable String value);

    abstract Builder given(Map<Kept, String> value);

    abstract Map<Kept, String> given();

    public Builder partitionSpec(String value) {
      return give(Kept.PARTITION_SPEC, value);
    }

    public Builder readOptimized(boolean value) {
      return give(Kept.READ_OPTIMIZED, value);
    }

    public Builder sideFiles(boolean value) {
      return give(Kept.SIDE_FILES, value);
    }

    public Builder deltaVectorCopies(boolean value) {
      return give(Kept.DELTA_VECTOR_COPIES, value);
    }

    public Builder deltaKeepPartitions(boolean value) {
      return give(Kept.DELTA_KEEP_PARTITIONS, value);
    }

    public Builder icebergFormatVersion(int value) {
      return give(Kept.ICEBERG_FORMAT_VERSION, value);
    }

    public Builder hudiTableVersion(int value) {
      return give(Kept.HUDI_TABLE_VERSION, value);
    }

    public Builder hudiDataSkipping(boolean value) {
      return give(Kept.HUDI_DATA_SKIPPING, value);
    }

    public Builder retainedVersions(int value) {
      return give(Kept.RETAINED_VERSIONS, value);
    }

    private Builder give(Kept setting, Object value) {
      Map<Kept, String> all = new TreeMap<>(given());
      all.put(setting, value.toString());
      return given(all);
    }

    public abstract Builder partitionTimeZone(@Nullable ZoneId value);

    public abstract Builder writerZone(ZoneId value);

    public abstract Builder publications(List<Publication> value);

    public abstract Builder catalogs(JobCatalogs value);

    public abstract TableSpec build();
  }
}
