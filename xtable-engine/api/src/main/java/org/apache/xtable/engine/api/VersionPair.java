package org.apache.xtable.engine.api;

import java.time.ZoneId;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** A mirror's version and the source version that it names, which must have the same rows. */
public final class VersionPair {
  private final TableVersion source;
  private final TableVersion mirror;
  private final Map<String, PartitionUnit> partitioning;
  private final boolean readOptimized;
  private final ZoneId zone;

  public VersionPair(
      TableVersion source,
      TableVersion mirror,
      Map<String, PartitionUnit> partitioning,
      boolean readOptimized,
      ZoneId zone) {
    this.source = source;
    this.mirror = mirror;
    this.partitioning = Collections.unmodifiableMap(new LinkedHashMap<>(partitioning));
    this.readOptimized = readOptimized;
    this.zone = zone;
  }

  public TableVersion source() {
    return source;
  }

  public TableVersion mirror() {
    return mirror;
  }

  /** The top-level columns by which the source is partitioned, in order. */
  public Map<String, PartitionUnit> partitioning() {
    return partitioning;
  }

  /** Whether the mirror stands for only the base files of a Hudi source. */
  public boolean readOptimized() {
    return readOptimized;
  }

  /**
   * The zone in which the mirror took partition timestamps that the source stores without one, or
   * UTC.
   */
  public ZoneId zone() {
    return zone;
  }

  /** How much of a column's value the rows of one partition share. Time is counted in UTC. */
  public enum PartitionUnit {
    IDENTITY,
    YEAR,
    MONTH,
    DAY,
    HOUR
  }
}
