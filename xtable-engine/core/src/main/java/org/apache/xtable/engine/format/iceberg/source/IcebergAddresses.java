package org.apache.xtable.engine.format.iceberg.source;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.PartitionUnit;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableVersion;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.storage.Storage;

/** Finds what to ask Iceberg's reader for, so that it reads one snapshot under one schema. */
final class IcebergAddresses {
  private final Storage storage;
  private final TableMetadata metadata;

  IcebergAddresses(Storage storage, TableMetadata metadata) {
    this.storage = storage;
    this.metadata = metadata;
  }

  /**
   * Time travel gives a snapshot under the schema that it was written with. Under any other, only a
   * metadata file in which both were current will do.
   */
  Optional<TableVersion> of(SnapshotPosition position) {
    if (isCurrentIn(metadata, position)) {
      return Optional.of(currentIn(metadata));
    }
    Snapshot snapshot = metadata.snapshot(position.snapshotId());
    if (snapshot != null && Objects.equals(snapshot.schemaId(), position.schemaId())) {
      return Optional.of(
          new TableVersion(
              TableFormat.ICEBERG,
              metadata.metadataFileLocation(),
              Long.toString(snapshot.snapshotId())));
    }
    List<TableMetadata.MetadataLogEntry> earlier = metadata.previousFiles();
    for (int i = earlier.size() - 1; i >= 0; i--) {
      Optional<TableMetadata> found =
          storage
              .find(storage.locate(earlier.get(i).file()))
              .map(file -> MetadataFile.read(storage, file).metadata())
              .filter(then -> isCurrentIn(then, position));
      if (found.isPresent()) {
        return found.map(IcebergAddresses::currentIn);
      }
    }
    return Optional.empty();
  }

  private static TableVersion currentIn(TableMetadata metadata) {
    return new TableVersion(TableFormat.ICEBERG, metadata.metadataFileLocation(), null);
  }

  private static boolean isCurrentIn(TableMetadata metadata, SnapshotPosition position) {
    Snapshot current = metadata.currentSnapshot();
    return position.snapshotId()
            == (current == null ? SnapshotPosition.NO_SNAPSHOT : current.snapshotId())
        && position.schemaId() == metadata.currentSchemaId();
  }

  /** Buckets and truncations are left out, as no reader's rows show them. */
  Map<String, PartitionUnit> partitioning() {
    Map<String, PartitionUnit> units = new LinkedHashMap<>();
    for (PartitionField field : metadata.spec().fields()) {
      Types.NestedField column = metadata.schema().asStruct().field(field.sourceId());
      Stream.of(PartitionUnit.values())
          .filter(
              unit -> column != null && unit.name().equalsIgnoreCase(field.transform().toString()))
          .forEach(unit -> units.put(column.name(), unit));
    }
    return units;
  }
}
