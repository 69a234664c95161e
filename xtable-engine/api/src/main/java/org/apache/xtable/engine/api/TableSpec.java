package org.apache.xtable.engine.api;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A source table and the mirrors wanted for it. */
public final class TableSpec {
  public static final int DEFAULT_ICEBERG_FORMAT_VERSION = 2;
  public static final int DEFAULT_HUDI_TABLE_VERSION = 6;
  public static final int DEFAULT_RETAINED_VERSIONS = 100;

  private final String name;
  private final String basePath;
  private final Set<TableFormat> targets;
  private final @Nullable TableFormat sourceFormat;
  private final @Nullable String dataPath;
  private final @Nullable String namespace;
  private final @Nullable String partitionSpec;
  private final boolean readOptimized;
  private final int icebergFormatVersion;
  private final int hudiTableVersion;
  private final boolean hudiDataSkipping;
  private final int retainedVersions;
  private final ZoneId writerZone;
  private final @Nullable ZoneId partitionTimeZone;
  private final List<Publication> publications;

  private TableSpec(Builder builder) {
    this.name = builder.name;
    this.basePath = builder.basePath;
    this.targets = Collections.unmodifiableSet(builder.targets);
    this.sourceFormat = builder.sourceFormat;
    this.dataPath = builder.dataPath;
    this.namespace = builder.namespace;
    this.partitionSpec = builder.partitionSpec;
    this.readOptimized = builder.readOptimized;
    this.icebergFormatVersion = builder.icebergFormatVersion;
    this.hudiTableVersion = builder.hudiTableVersion;
    this.hudiDataSkipping = builder.hudiDataSkipping;
    this.retainedVersions = builder.retainedVersions;
    this.writerZone = builder.writerZone;
    this.partitionTimeZone = builder.partitionTimeZone;
    this.publications = builder.publications;
  }

  public static Builder builder(String name, String basePath, Collection<TableFormat> targets) {
    return new Builder(name, basePath, targets);
  }

  /** What messages call the table. */
  public String name() {
    return name;
  }

  /** The table's folder, or an Iceberg table's current metadata file. */
  public String basePath() {
    return basePath;
  }

  public Set<TableFormat> targets() {
    return targets;
  }

  /** Empty when the format is to be detected from the folder. */
  public Optional<TableFormat> sourceFormat() {
    return Optional.ofNullable(sourceFormat);
  }

  /** Where the mirrors go, when that is not the base path. */
  public Optional<String> dataPath() {
    return Optional.ofNullable(dataPath);
  }

  /** A name with dots between its parts. A Hudi mirror records it as its database. */
  public Optional<String> namespace() {
    return Optional.ofNullable(namespace);
  }

  /** For a Hudi source: comma-separated {@code column:TYPE[:pattern]}. Inferred when empty. */
  public Optional<String> partitionSpec() {
    return Optional.ofNullable(partitionSpec);
  }

  /** Whether to mirror only the base files of a Hudi merge-on-read table. */
  public boolean readOptimized() {
    return readOptimized;
  }

  /** 2 or 3. */
  public int icebergFormatVersion() {
    return icebergFormatVersion;
  }

  /** 6 or 9. */
  public int hudiTableVersion() {
    return hudiTableVersion;
  }

  /** Whether a Hudi mirror has the bounds of every column, which Hudi's reader can misuse. */
  public boolean hudiDataSkipping() {
    return hudiDataSkipping;
  }

  /** Whether any mirror takes the bounds of a Delta source's columns. */
  public boolean hasMirrorWithBounds() {
    return hudiDataSkipping || targets.contains(TableFormat.ICEBERG);
  }

  /** How many of a mirror's commits stay readable by time travel, at least, if the heap allows. */
  public int retainedVersions() {
    return retainedVersions;
  }

  /** The zone of partition timestamps that the source stores without one, if the user gives it. */
  public Optional<ZoneId> partitionTimeZone() {
    return Optional.ofNullable(partitionTimeZone);
  }

  /**
   * The job's zone, which stands in for {@link #partitionTimeZone} until a mirror has stored one.
   */
  public ZoneId writerZone() {
    return writerZone;
  }

  /** The catalog entries that the mirrors should have. */
  public List<Publication> publications() {
    return publications;
  }

  /** Collects the optional parts of a table. */
  public static final class Builder {
    private final String name;
    private final String basePath;
    private final Set<TableFormat> targets = EnumSet.noneOf(TableFormat.class);
    private @Nullable TableFormat sourceFormat;
    private @Nullable String dataPath;
    private @Nullable String namespace;
    private @Nullable String partitionSpec;
    private boolean readOptimized;
    private int icebergFormatVersion = DEFAULT_ICEBERG_FORMAT_VERSION;
    private int hudiTableVersion = DEFAULT_HUDI_TABLE_VERSION;
    private boolean hudiDataSkipping;
    private int retainedVersions = DEFAULT_RETAINED_VERSIONS;
    private ZoneId writerZone = ZoneId.systemDefault();
    private @Nullable ZoneId partitionTimeZone;
    private List<Publication> publications = Collections.emptyList();

    private Builder(String name, String basePath, Collection<TableFormat> targets) {
      this.name = name;
      this.basePath = basePath;
      this.targets.addAll(targets);
    }

    public Builder sourceFormat(@Nullable TableFormat value) {
      this.sourceFormat = value;
      return this;
    }

    public Builder dataPath(@Nullable String value) {
      this.dataPath = value;
      return this;
    }

    public Builder namespace(@Nullable String value) {
      this.namespace = value;
      return this;
    }

    public Builder partitionSpec(@Nullable String value) {
      this.partitionSpec = value;
      return this;
    }

    public Builder readOptimized(boolean value) {
      this.readOptimized = value;
      return this;
    }

    public Builder icebergFormatVersion(int value) {
      this.icebergFormatVersion = value;
      return this;
    }

    public Builder hudiTableVersion(int value) {
      this.hudiTableVersion = value;
      return this;
    }

    public Builder hudiDataSkipping(boolean value) {
      this.hudiDataSkipping = value;
      return this;
    }

    public Builder retainedVersions(int value) {
      this.retainedVersions = value;
      return this;
    }

    public Builder partitionTimeZone(@Nullable ZoneId value) {
      this.partitionTimeZone = value;
      return this;
    }

    public Builder writerZone(ZoneId value) {
      this.writerZone = value;
      return this;
    }

    public Builder publications(List<Publication> value) {
      this.publications = Collections.unmodifiableList(new ArrayList<>(value));
      return this;
    }

    public TableSpec build() {
      return new TableSpec(this);
    }
  }
}
