package org.apache.xtable.engine.spi;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/** What a catalog needs to know about one version of a mirror. */
public final class MirrorDescription {
  private final String revision;
  private final List<Field> columns;
  private final List<String> partitionColumns;
  private final Supplier<Map<List<String>, Location>> partitions;
  private final Location folder;
  private final @Nullable Location metadataFile;

  private MirrorDescription(
      String revision,
      List<Field> columns,
      List<String> partitionColumns,
      Supplier<Map<List<String>, Location>> partitions,
      Location folder,
      @Nullable Location metadataFile) {
    this.folder = folder;
    this.revision = revision;
    this.columns = List.copyOf(columns);
    this.partitionColumns = List.copyOf(partitionColumns);
    this.partitions = partitions;
    this.metadataFile = metadataFile;
  }

  public static MirrorDescription ofIceberg(
      long snapshotId, List<Field> columns, Location metadataFile) {
    return new MirrorDescription(
        Long.toString(snapshotId),
        columns,
        List.of(),
        Map::of,
        metadataFile.parent(),
        metadataFile);
  }

  public static MirrorDescription ofDelta(
      String revision, List<Field> columns, List<String> partitionColumns, Location log) {
    return new MirrorDescription(revision, columns, partitionColumns, Map::of, log, null);
  }

  public static MirrorDescription ofHudi(
      String instant,
      List<Field> columns,
      List<String> partitionColumns,
      Supplier<Map<List<String>, Location>> partitions,
      Location metadataFolder) {
    return new MirrorDescription(
        instant, columns, partitionColumns, partitions, metadataFolder, null);
  }

  /** Differs for any two versions of the mirror. An Iceberg mirror's is its snapshot id. */
  public String revision() {
    return revision;
  }

  /** All columns, partition columns included. */
  public List<Field> columns() {
    return columns;
  }

  public List<String> partitionColumns() {
    return partitionColumns;
  }

  /**
   * A Hudi mirror's folders that hold live files, by their values as Hive spells them. It may read
   * the mirror, so the target must not be in other use meanwhile.
   */
  public Map<List<String>, Location> partitions() {
    return partitions.get();
  }

  /** A folder of the mirror's own. Its upkeep deletes the temporary files that are left there. */
  public Location folder() {
    return folder;
  }

  /** Only an Iceberg mirror has one. */
  public Location metadataFile() {
    return requireNonNull(metadataFile);
  }
}
