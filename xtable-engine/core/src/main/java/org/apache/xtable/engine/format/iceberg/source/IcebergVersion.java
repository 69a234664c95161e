package org.apache.xtable.engine.format.iceberg.source;

import static org.apache.xtable.engine.format.iceberg.source.SnapshotPosition.idOf;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.format.iceberg.equality.EqualityResolver;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.format.iceberg.read.DeleteIndex;
import org.apache.xtable.engine.format.iceberg.read.EntryReader;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.DeleteResolver;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/** A snapshot of an Iceberg source's main branch, under one schema. */
final class IcebergVersion implements SourceVersion {
  private final TableContext table;
  private final TableMetadata metadata;
  private final Manifests manifests;
  private final @Nullable Snapshot snapshot;
  private final int schemaId;
  private final boolean mayBeStale;
  private final KnownSchemas schemas;
  private final RecentMap<Location, RowDeletes> holdingDeletes;

  /** The current version. It may be stale if a caller named its file, as the table may move on. */
  IcebergVersion(
      TableContext table,
      Manifests manifests,
      KnownSchemas schemas,
      boolean mayBeStale,
      RecentMap<Location, RowDeletes> holdingDeletes) {
    this.holdingDeletes = holdingDeletes;
    this.table = table;
    this.metadata = manifests.metadata();
    this.manifests = manifests;
    this.snapshot = metadata.currentSnapshot();
    this.schemaId = metadata.currentSchemaId();
    this.mayBeStale = mayBeStale;
    this.schemas = schemas;
  }

  private IcebergVersion(IcebergVersion sibling, @Nullable Snapshot snapshot, int schemaId) {
    this.table = sibling.table;
    this.metadata = sibling.metadata;
    this.manifests = sibling.manifests;
    this.snapshot = snapshot;
    this.schemaId = schemaId;
    this.mayBeStale = false;
    this.holdingDeletes = sibling.holdingDeletes;
    this.schemas = sibling.schemas;
  }

  @Override
  public Position position() {
    return SnapshotPosition.of(metadata, snapshot, schemas.token(schemaId));
  }

  @Override
  public TableDefinition definition() {
    return entries().definition();
  }

  @Override
  public Optional<Instant> commitTime() {
    // A change of schema makes no snapshot.
    boolean isLaterSchema =
        snapshot != null
            && schemaId != schemaOf(snapshot)
            && idOf(snapshot) == idOf(metadata.currentSnapshot());
    return Optional.of(
        Instant.ofEpochMilli(
            snapshot == null || isLaterSchema
                ? metadata.lastUpdatedMillis()
                : IcebergHistory.timeOnMain(metadata, snapshot)));
  }

  @Override
  public void forEachFile(Consumer<DataFile> action) {
    if (snapshot == null) {
      return;
    }
    try (DeleteIndex deletes = new DeleteIndex(table, manifests, snapshot)) {
      forEachFile(snapshot, deletes.readWhole(), action);
    }
  }

  private void forEachFile(Snapshot snapshot, DeleteIndex deletes, Consumer<DataFile> action) {
    long time = snapshot.timestampMillis();
    EntryReader entries = entries();

    if (table.spec().sideFiles()) {
      new RepeatedEntries(
              table.memory(),
              manifests,
              snapshot,
              file -> entries.read(file, deletes, time),
              definition().schema())
          .forEachFile(action);
      return;
    }
    try (DuplicateFileCheck duplicates = new DuplicateFileCheck(table.memory())) {
      manifests.forEachDataFile(
          snapshot,
          file -> {
            duplicates.add(file);
            action.accept(entries.read(file, deletes, time));
          });
    }
  }

  @Override
  public Optional<List<SourceCommit>> commitsSince(Position earlier) {
    if (mayFindOtherKeysThan(earlier)) {
      return Optional.empty();
    }
    long start = new SnapshotPosition(earlier).snapshotId();
    Deque<SourceCommit> commits = new ArrayDeque<>();
    Snapshot current = snapshot;
    while (idOf(current) != start) {
      Snapshot parent = current == null ? null : parentOf(current);
      if (current == null || (current.parentId() != null && parent == null)) {
        return Optional.empty();
      }
      commits.addFirst(new Step(at(current, schemaOf(current)), parent));
      current = parent;
    }
    if (commits.isEmpty() || !commits.getLast().version().position().equals(position())) {
      commits.addLast(new Step(this, snapshot));
    }
    return Optional.of(new ArrayList<>(commits));
  }

  /** A new name mapping can change which column of a file a delete's key is compared with. */
  private boolean mayFindOtherKeysThan(Position earlier) {
    return snapshot != null
        && metadata.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)
        && SnapshotDifference.mayHaveEqualityDeletes(snapshot)
        && !SnapshotPosition.haveSameMapping(earlier, position());
  }

  @Override
  public DeleteResolver deleteResolver(
      DeleteResolver.Mirrored mirror, Optional<Position> position) {
    OptionalLong mirroredAt =
        position
            .filter(at -> !mayFindOtherKeysThan(at))
            .map(this::sequenceNumberOfAncestor)
            .orElse(OptionalLong.empty());
    return new EqualityResolver(table, mirror, position.isPresent(), mirroredAt, holdingDeletes);
  }

  /**
   * For an expired snapshot, the number before its child's serves: no file was added between them.
   */
  private OptionalLong sequenceNumberOfAncestor(Position earlier) {
    long wanted = new SnapshotPosition(earlier).snapshotId();
    for (Snapshot each = snapshot;
        each != null && each.sequenceNumber() > 0;
        each = parentOf(each)) {
      if (each.snapshotId() == wanted) {
        return OptionalLong.of(each.sequenceNumber());
      }
      if (Objects.equals(each.parentId(), wanted) && parentOf(each) == null) {
        return OptionalLong.of(each.sequenceNumber() - 1);
      }
    }
    return OptionalLong.empty();
  }

  @Override
  public History history() {
    return new IcebergHistory(table.storage(), metadata, position(), this::at);
  }

  /** First goes back to the schema that the snapshot was written with, and then to its parent. */
  @Override
  public Optional<SourceVersion> previous() {
    if (snapshot == null) {
      return Optional.empty();
    }
    int writtenWith = schemaOf(snapshot);
    return schemaId != writtenWith
        ? Optional.of(at(snapshot, writtenWith))
        : Optional.ofNullable(parentOf(snapshot)).map(parent -> at(parent, schemaId));
  }

  @Override
  public boolean isBehind(Position position) {
    SnapshotPosition other = new SnapshotPosition(position);
    // This is the snapshot under the schema it was written with, so any other schema came later.
    boolean hasEarlierSchema =
        schemaId != metadata.currentSchemaId()
            && other.snapshotId() == idOf(snapshot)
            && schemaId != other.schemaId();
    return hasEarlierSchema || (mayBeStale && other.isLaterThan(metadata));
  }

  private IcebergVersion at(@Nullable Snapshot other, int otherSchemaId) {
    return new IcebergVersion(this, other, otherSchemaId);
  }

  private EntryReader entries() {
    return schemas.reader(schemaId);
  }

  private int schemaOf(Snapshot other) {
    return other.schemaId() != null && metadata.schemasById().containsKey(other.schemaId())
        ? other.schemaId()
        : metadata.currentSchemaId();
  }

  private @Nullable Snapshot parentOf(Snapshot child) {
    return child.parentId() == null ? null : metadata.snapshot(child.parentId());
  }

  /** The change from an ancestor. Empty if that is this version's own snapshot. */
  private Optional<SnapshotDifference> differenceFrom(@Nullable Snapshot ancestor) {
    if (snapshot == null || idOf(snapshot) == idOf(ancestor)) {
      return Optional.empty();
    }
    return Optional.of(new SnapshotDifference(table, manifests, entries(), ancestor, snapshot));
  }

  /** The change from a snapshot to a descendant, or to the same snapshot under a new definition. */
  private static final class Step implements SourceCommit {
    private final IcebergVersion version;
    private final @Nullable Snapshot from;

    Step(IcebergVersion version, @Nullable Snapshot from) {
      this.version = version;
      this.from = from;
    }

    @Override
    public SourceVersion version() {
      return version;
    }

    @Override
    public ChangeKind kind() {
      Snapshot to = version.snapshot;
      if (to == null || idOf(to) == idOf(from) || DataOperations.APPEND.equals(to.operation())) {
        return ChangeKind.APPEND;
      }
      return DataOperations.REPLACE.equals(to.operation())
          ? ChangeKind.REWRITE
          : ChangeKind.OVERWRITE;
    }

    @Override
    public void replay(FileChangeSink sink) {
      version.differenceFrom(from).ifPresent(difference -> difference.replay(sink));
    }

    /** Declines a sum too large for memory: small steps may add up to all of the manifests. */
    @Override
    public boolean replayFrom(SourceCommit first, FileChangeSink sink) {
      Optional<SnapshotDifference> whole =
          version.differenceFrom(((Step) first).from).filter(SnapshotDifference::fits);
      whole.ifPresent(difference -> difference.replay(sink));
      return whole.isPresent();
    }
  }
}
