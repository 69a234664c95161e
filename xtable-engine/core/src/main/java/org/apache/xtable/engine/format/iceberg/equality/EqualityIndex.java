package org.apache.xtable.engine.format.iceberg.equality;

import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.PartitionMap;
import org.apache.xtable.engine.format.iceberg.manifest.ListedManifest;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.RowDeletes;
import org.jspecify.annotations.Nullable;

/** Finds the equality deletes whose partition, sequence number and bounds can match a data file. */
public final class EqualityIndex {

  private final TableMetadata metadata;
  private final Map<List<Integer>, EqualityKey> keys = new HashMap<>();
  private final Scope global = new Scope();
  private final PartitionMap<Scope> byPartition;

  public EqualityIndex(TableMetadata metadata) {
    this.metadata = metadata;
    this.byPartition = PartitionMap.create(metadata.specsById());
  }

  public void add(ManifestEntry file) {
    List<Integer> ids = file.equalityFieldIds().stream().distinct().sorted().collect(toList());
    EqualityKey key = keys.computeIfAbsent(ids, unknown -> new EqualityKey(metadata, ids));
    Scope scope =
        metadata.spec(file.specId()).isUnpartitioned()
            ? global
            : byPartition.computeIfAbsent(file.specId(), file.partition(), Scope::new);
    scope.add(new EqualityDelete(file, key, scope.token));
  }

  public boolean isEmpty() {
    return keys.isEmpty();
  }

  /** Whether a delete may apply to some file of a data manifest. */
  public boolean mayTouch(ListedManifest manifest, Manifests manifests) {
    Predicate<EqualityDelete> isLater =
        delete -> delete.sequenceNumber() > manifest.minSequenceNumber();
    return global.newest().anyMatch(isLater)
        || byPartition.values().stream()
            .flatMap(Scope::newest)
            .filter(isLater)
            .anyMatch(
                delete ->
                    delete.file.specId() == manifest.partitionSpecId()
                        && manifests.mayHold(
                            manifest, delete.file.specId(), delete.file.partition()));
  }

  public boolean mayTouch(ManifestEntry dataFile) {
    return !isEmpty() && of(dataFile).findAny().isPresent();
  }

  /** A delete applies only to older files, so not to the rows of its own commit. */
  private Stream<EqualityDelete> of(ManifestEntry dataFile) {
    Scope own = byPartition.get(dataFile.specId(), dataFile.partition());
    return Stream.concat(global.of(dataFile), own == null ? Stream.empty() : own.of(dataFile));
  }

  /**
   * Describes a data file's deletes for the {@link EqualityResolver}.
   *
   * @param byPosition the file's position deletes
   * @param continuity present if the file has lost no equality delete since an earlier snapshot
   */
  public DataFile.KeyDeletes pending(
      ManifestEntry dataFile, Optional<RowDeletes> byPosition, Optional<Continuity> continuity) {
    return new PendingDeletes(
        dataFile, metadata, of(dataFile).collect(toList()), byPosition, continuity);
  }

  private static final class Scope {
    private final Map<EqualityKey, DeleteRanges> byKey = new HashMap<>();
    private @Nullable EqualityDelete newest;

    /** Stands for the scope, so that one delete does not keep all the others on the heap. */
    final Object token = new Object();

    void add(EqualityDelete delete) {
      byKey.computeIfAbsent(delete.key, key -> new DeleteRanges()).add(delete);
      if (newest == null || newest.sequenceNumber() < delete.sequenceNumber()) {
        newest = delete;
      }
    }

    Stream<EqualityDelete> newest() {
      return Stream.ofNullable(newest);
    }

    Stream<EqualityDelete> of(ManifestEntry dataFile) {
      long sequenceNumber = dataFile.dataSequenceNumber();
      if (newest == null || newest.sequenceNumber() <= sequenceNumber) {
        return Stream.empty();
      }
      return byKey.entrySet().stream()
          .flatMap(
              ofKey -> {
                List<KeyBounds> bounds = EqualityDelete.boundsOf(dataFile, ofKey.getKey());
                return ofKey.getValue().near(bounds).stream()
                    .filter(
                        delete ->
                            delete.sequenceNumber() > sequenceNumber && delete.mayMatch(bounds));
              });
    }
  }
}
