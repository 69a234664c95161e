package org.apache.xtable.engine.format.iceberg.source;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair.PartitionUnit;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/** The earlier versions of an Iceberg source, as far as one metadata file knows them. */
final class IcebergHistory implements History {
  private final TableMetadata metadata;
  private final Storage storage;
  private final Position newest;
  private final BiFunction<@Nullable Snapshot, Integer, SourceVersion> versions;

  /** The function takes a snapshot, or null for none, and a schema's id. */
  IcebergHistory(
      Storage storage,
      TableMetadata metadata,
      Position newest,
      BiFunction<@Nullable Snapshot, Integer, SourceVersion> versions) {
    this.metadata = metadata;
    this.storage = storage;
    this.newest = newest;
    this.versions = versions;
  }

  /**
   * When a snapshot last became current, which after a rollback or a fast-forward is later than it
   * was written. One that reached main only under a descendant gets the moment before that did.
   */
  static long timeOnMain(TableMetadata metadata, Snapshot snapshot) {
    List<HistoryEntry> log = metadata.snapshotLog();
    long time = snapshot.timestampMillis();
    for (int i = log.size() - 1; i >= 0; i--) {
      HistoryEntry entry = log.get(i);
      if (entry.snapshotId() == snapshot.snapshotId()) {
        return entry.timestampMillis();
      }
      Snapshot logged = metadata.snapshot(entry.snapshotId());
      if (logged != null && logged.sequenceNumber() > snapshot.sequenceNumber()) {
        time = entry.timestampMillis() - 1;
      }
    }
    return time;
  }

  @Override
  public Optional<SourceVersion> versionAt(Position earlier) {
    SnapshotPosition position = new SnapshotPosition(earlier);
    Snapshot snapshot = metadata.snapshot(position.snapshotId());
    boolean hasExpired = snapshot == null && position.snapshotId() != SnapshotPosition.NO_SNAPSHOT;
    return hasExpired || !position.hasSchemaIn(metadata)
        ? Optional.empty()
        : Optional.of(versions.apply(snapshot, position.schemaId()));
  }

  /**
   * Iceberg's time travel reads a snapshot under the schema that it was written with. For any other
   * schema, the address has to be a metadata file in which both were current.
   */
  @Override
  public Optional<TableVersion> addressOf(Position earlier, Location basePath) {
    SnapshotPosition position = new SnapshotPosition(earlier);
    if (isCurrentIn(metadata, position)) {
      return Optional.of(address(metadata, null));
    }
    Snapshot snapshot = metadata.snapshot(position.snapshotId());
    if (snapshot != null && Objects.equals(snapshot.schemaId(), position.schemaId())) {
      return Optional.of(address(metadata, Long.toString(snapshot.snapshotId())));
    }
    List<TableMetadata.MetadataLogEntry> log = metadata.previousFiles();
    for (int i = log.size() - 1; i >= 0; i--) {
      Optional<TableMetadata> found =
          storage
              .find(storage.locate(log.get(i).file()))
              .map(file -> MetadataFile.read(storage, file).metadata())
              .filter(then -> isCurrentIn(then, position));
      if (found.isPresent()) {
        return found.map(then -> address(then, null));
      }
    }
    return Optional.empty();
  }

  private static TableVersion address(TableMetadata metadata, @Nullable String snapshotId) {
    return TableVersion.of(TableFormat.ICEBERG, metadata.metadataFileLocation(), snapshotId);
  }

  private static boolean isCurrentIn(TableMetadata metadata, SnapshotPosition position) {

    return position.snapshotId() == SnapshotPosition.idOf(metadata.currentSnapshot())
        && position.schemaId() == metadata.currentSchemaId();
  }

  /** Leaves out buckets and truncations, which cannot be checked from the rows that readers get. */
  @Override
  public Map<String, PartitionUnit> hiddenPartitioning() {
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

  @Override
  public Optional<List<Instant>> commitTimesSince(Position earlier) {
    long start = new SnapshotPosition(earlier).snapshotId();
    long current = new SnapshotPosition(newest).snapshotId();
    List<Instant> times = new ArrayList<>();
    while (current != start) {
      Snapshot snapshot = metadata.snapshot(current);
      if (snapshot == null) {
        return Optional.empty();
      }
      times.add(Instant.ofEpochMilli(snapshot.timestampMillis()));
      current = Objects.requireNonNullElse(snapshot.parentId(), SnapshotPosition.NO_SNAPSHOT);
    }
    if (times.isEmpty() && !newest.equals(earlier)) {
      // A change of schema or spec makes no snapshot.
      times.add(Instant.ofEpochMilli(metadata.lastUpdatedMillis()));
    }
    return Optional.of(times);
  }
}
