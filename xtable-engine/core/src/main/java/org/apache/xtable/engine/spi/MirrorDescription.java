package org.apache.xtable.engine.spi;

import static java.util.Objects.requireNonNull;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/** What a catalog needs to know about one version of a mirror. */
@AutoValue
public abstract class MirrorDescription {

  public static MirrorDescription ofIceberg(
      long snapshotId, List<Field> columns, Location metadataFile) {
    return new AutoValue_MirrorDescription(
        Long.toString(snapshotId),
        columns,
        List.of(),
        Map::of,
        metadataFile.parent(),
        metadataFile);
  }

  public static MirrorDescription ofDelta(
      String revision, List<Field> columns, List<String> partitionColumns, Location log) {
    return new AutoValue_MirrorDescription(revision, columns, partitionColumns, Map::of, log, null);
  }

  public static MirrorDescription ofHudi(
      String instant,
      List<Field> columns,
      List<String> partitionColumns,
      Supplier<Map<List<String>, Location>> partitions,
      Location metadataFolder) {
    return new AutoValue_MirrorDescription(
        instant, columns, partitionColumns, partitions, metadataFolder, null);
  }

  /** Differs for any two versions of the mirror. An Iceberg mirror's is its snapshot id. */
  public abstract String revision();

  /** All columns, partition columns included. */
  public abstract List<Field> columns();

  public abstract List<String> partitionColumns();

  /**
   * A Hudi mirror's folders that hold live files, by their values as Hive spells them. It may read
   * the mirror, so the target must not be in other use meanwhile.
   */
  public Map<List<String>, Location> partitions() {
    return partitionReader().get();
  }

  abstract Supplier<Map<List<String>, Location>> partitionReader();

  /** A folder of the mirror's own. Its upkeep deletes the temporary files that are left there. */
  public abstract Location folder();

  /** Only an Iceberg mirror has one. */
  public Location metadataFile() {
    return requireNonNull(icebergMetadataFile());
  }

  abstract @Nullable Location icebergMetadataFile();
}
