package org.apache.xtable.engine.catalog.metastore;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.relocated.com.google.common.collect.Lists;
import org.apache.xtable.engine.catalog.Catalog.Outcome;
import org.apache.xtable.engine.catalog.CatalogLocations;
import org.apache.xtable.engine.catalog.PublishAttempt;
import org.apache.xtable.engine.catalog.metastore.Metastore.StoredTable;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.spi.MirrorDescription;

/** Updates the partitions of a Hudi mirror's entry, from which Hive, Trino and Athena read. */
final class Partitions<P> {
  /**
   * The parameter with digests of the partitions and columns as last published. While they match
   * the mirror, a sync does not list the partitions.
   */
  static final String DIGEST = "xtable.partitions";

  private final StoredTable<P> stored;
  private final PublishAttempt attempt;
  private final Metastore metastore;

  Partitions(StoredTable<P> stored, PublishAttempt attempt, Metastore metastore) {
    this.stored = stored;
    this.attempt = attempt;
    this.metastore = metastore;
  }

  Outcome update() {
    Optional<String> recorded = stored.content().parameter(DIGEST);
    Predicate<MirrorDescription> isRecorded =
        mirror ->
            !attempt.isThorough()
                && recorded.equals(Optional.of(digest(attempt.partitionsOf(mirror))));
    return (attempt.isCurrent(isRecorded) || isRecorded.test(attempt.readMirror()))
        ? Outcome.UNCHANGED
        : attempt.exclusively(() -> rewrite(recorded));
  }

  private Outcome rewrite(Optional<String> recorded) {
    Map<List<String>, String> listed = locations();
    // Read after the listing, or a partition that another driver just added would look stale.
    MirrorDescription mirror = attempt.readMirror();
    if (mirror.partitionColumns().size() != stored.content().partitionKeys().size()) {
      return Outcome.LOST;
    }
    Map<List<String>, Location> live = attempt.partitionsOf(mirror);
    Predicate<List<String>> isRight =
        values ->
            live.containsKey(values)
                && listed.containsKey(values)
                && CatalogLocations.isSame(
                    requireNonNull(listed.get(values)), requireNonNull(live.get(values)));
    List<List<String>> stale = listed.keySet().stream().filter(isRight.negate()).collect(toList());
    List<List<String>> missing = live.keySet().stream().filter(isRight.negate()).collect(toList());
    inBatches(stale, stored::dropPartitions);
    Function<List<String>, String> folderOf =
        values -> metastore.spell(requireNonNull(live.get(values)));
    inBatches(
        missing,
        batch -> stored.addPartitions(batch.stream().collect(toMap(values -> values, folderOf))));
    // Hive and Athena read a partition by its own columns, so a new one would read as null.
    boolean mayDiffer =
        attempt.isThorough() || recorded.filter(text -> text.endsWith(columnsDigest())).isEmpty();
    boolean aligned = mayDiffer && listed.size() > stale.size() && alignColumns();
    String digest = digest(live);
    if (recorded.equals(Optional.of(digest))) {
      return stale.isEmpty() && missing.isEmpty() && !aligned ? Outcome.UNCHANGED : Outcome.WRITTEN;
    }
    return stored.update(stored.content().withParameter(DIGEST, digest))
        ? Outcome.WRITTEN
        : Outcome.LOST;
  }

  void dropAll() {
    inBatches(new ArrayList<>(locations().keySet()), stored::dropPartitions);
  }

  private Map<List<String>, String> locations() {
    Map<List<String>, String> locations = new HashMap<>();
    stored.forEachPage(
        /* withColumns= */ false,
        page -> {
          attempt.madeProgress();
          page.forEach(partition -> locations.put(partition.values, partition.location));
        });
    return locations;
  }

  /** Gives the table's columns to each partition that has others. Returns whether there was any. */
  private boolean alignColumns() {
    String wanted = MetastoreColumn.namesAndTypes(stored.content().columns());
    AtomicBoolean changed = new AtomicBoolean();
    stored.forEachPage(
        /* withColumns= */ true,
        page -> {
          attempt.madeProgress();
          List<P> behind =
              page.stream()
                  .filter(each -> !wanted.equals(MetastoreColumn.namesAndTypes(each.columns)))
                  .map(each -> each.original)
                  .collect(toList());
          inBatches(behind, stored::giveTableColumns);
          changed.compareAndSet(false, !behind.isEmpty());
        });
    return changed.get();
  }

  private <T> void inBatches(List<T> partitions, Consumer<List<T>> action) {
    for (List<T> batch : Lists.partition(partitions, StoredTable.BATCH_SIZE)) {
      attempt.madeProgress();
      action.accept(batch);
    }
  }

  private String digest(Map<List<String>, Location> partitions) {
    String folders =
        partitions.values().stream()
            .map(folder -> CatalogLocations.forCloud(folder.toString()))
            .sorted()
            .collect(joining("\n"));
    return TextDigest.of(folders) + columnsDigest();
  }

  private String columnsDigest() {
    return "/" + TextDigest.of(MetastoreColumn.namesAndTypes(stored.content().columns()));
  }
}
