package org.apache.xtable.engine.format.iceberg.source;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.xtable.engine.api.PartitionUnit;
import org.apache.xtable.engine.api.TableVersion;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/** The versions before one of an Iceberg source. */
final class IcebergHistory implements History {
  private final TableMetadata metadata;
  private final IcebergAddresses addresses;
  private final Position newest;
  private final BiFunction<@Nullable Snapshot, Integer, SourceVersion> versions;

  /** The function takes a snapshot, or null for none, and a schema's id. */
  IcebergHistory(
      Storage storage,
      TableMetadata metadata,
      Position newest,
      BiFunction<@Nullable Snapshot, Integer, SourceVersion> versions) {
    this.metadata = metadata;
    this.addresses = new IcebergAddresses(storage, metadata);
    this.newest = newest;
    this.versions = versions;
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

  @Override
  public Optional<TableVersion> addressOf(Position earlier, Location basePath) {
    return addresses.of(new SnapshotPosition(earlier));
  }

  @Override
  public Map<String, PartitionUnit> hiddenPartitioning() {
    return addresses.partitioning();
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
