package org.apache.xtable.engine.catalog.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.xtable.engine.catalog.Catalog.Outcome;
import org.apache.xtable.engine.catalog.CatalogLocations;
import org.apache.xtable.engine.catalog.PublishAttempt;
import org.apache.xtable.engine.catalog.metastore.Metastore.StoredTable;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.MirrorDescription;

/** Keeps the partitions of a Hudi mirror's entry, which Hive, Trino and Athena go by. */
final class Partitions {
  /**
   * Digests of the partitions and of their columns as last published, which spare most syncs the
   * listing.
   */
  static final String DIGEST = "xtable.partitions";

  private final StoredTable stored;
  private final PublishAttempt round;
  private final Metastore metastore;

  Partitions(StoredTable stored, PublishAttempt round, Metastore metastore) {
    this.stored = stored;
    this.round = round;
    this.metastore = metastore;
  }

  Outcome update() {
    Optional<String> recorded = stored.content().parameter(DIGEST);
    MirrorDescription mirror = round.readMirror();
    return !round.isThorough() && recorded.equals(Optional.of(digest(round.partitionsOf(mirror))))
        ? Outcome.UNCHANGED
        : round.inTurn(() -> rewrite(recorded));
  }

  private Outcome rewrite(Optional<String> recorded) {
    Map<List<String>, String> listed = stored.partitions(round::madeProgress);
    // Read after the listing, or a partition that another driver just added would look stale.
    MirrorDescription mirror = round.readMirror();
    if (mirror.partitionColumns().size() != stored.content().partitionKeys().size()) {
      return Outcome.LOST;
    }
    Map<List<String>, Location> live = round.partitionsOf(mirror);
    Predicate<List<String>> isRight =
        values ->
            live.containsKey(values)
                && listed.containsKey(values)
                && CatalogLocations.isSame(
                    requireNonNull(listed.get(values)), requireNonNull(live.get(values)));
    List<List<String>> stale = listed.keySet().stream().filter(isRight.negate()).collect(toList());
    List<List<String>> missing = live.keySet().stream().filter(isRight.negate()).collect(toList());
    inBatches(stale, stored::dropPartitions);
    inBatches(
        missing,
        batch ->
            stored.addPartitions(
                batch.stream()
                    .collect(
                        Collectors.toMap(
                            values -> values,
                            values -> metastore.spell(requireNonNull(live.get(values)))))));
    // Hive and Athena read a partition by its own columns, so a new one would read as null.
    boolean mayDiffer =
        round.isThorough() || recorded.filter(text -> text.endsWith(columnsDigest())).isEmpty();
    boolean aligned =
        mayDiffer
            && listed.size() > stale.size()
            && stored.alignPartitionColumns(round::madeProgress);
    String digest = digest(live);
    if (recorded.equals(Optional.of(digest))) {
      return stale.isEmpty() && missing.isEmpty() && !aligned ? Outcome.UNCHANGED : Outcome.WRITTEN;
    }
    return stored.update(stored.content().withParameter(DIGEST, digest))
        ? Outcome.WRITTEN
        : Outcome.LOST;
  }

  void dropAll() {
    inBatches(
        new ArrayList<>(stored.partitions(round::madeProgress).keySet()), stored::dropPartitions);
  }

  private void inBatches(List<List<String>> partitions, Consumer<List<List<String>>> action) {
    for (int start = 0; start < partitions.size(); start += StoredTable.BATCH_SIZE) {
      round.madeProgress();
      action.accept(
          partitions.subList(start, Math.min(partitions.size(), start + StoredTable.BATCH_SIZE)));
    }
  }

  private String digest(Map<List<String>, Location> partitions) {
    String folders =
        partitions.values().stream()
            .map(folder -> CatalogLocations.forCloud(folder.toString()))
            .sorted()
            .collect(joining("\n"));
    return UUID.nameUUIDFromBytes(folders.getBytes(UTF_8)) + columnsDigest();
  }

  private String columnsDigest() {
    String columns = MetastoreColumn.namesAndTypes(stored.content().columns());
    return "/" + UUID.nameUUIDFromBytes(columns.getBytes(UTF_8));
  }
}
