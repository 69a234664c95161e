package org.apache.xtable.engine.format.paimon.table;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.avro.generic.GenericRecord;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** Reads the entries of snapshots' data files. */
public final class Manifests {
  private final Storage storage;
  private final Location folder;

  public Manifests(Storage storage, Location root) {
    this.storage = storage;
    this.folder = root.child("manifest");
  }

  /** A record of a manifest list. */
  private final class Manifest {
    final Location location;
    final long size;
    final long adds;
    final long deletes;
    final BinaryRow leastPartition;
    final BinaryRow greatestPartition;

    Manifest(GenericRecord record) {
      GenericRecord partitions =
          AvroRecords.required(record, "_PARTITION_STATS", GenericRecord.class);
      this.location = folder.child(AvroRecords.text(record, "_FILE_NAME"));
      this.size = AvroRecords.number(record, "_FILE_SIZE");
      this.adds = AvroRecords.number(record, "_NUM_ADDED_FILES");
      this.deletes = AvroRecords.number(record, "_NUM_DELETED_FILES");
      this.leastPartition = AvroRecords.row(partitions, "_MIN_VALUES");
      this.greatestPartition = AvroRecords.row(partitions, "_MAX_VALUES");
    }

    boolean mayHaveAnyOf(List<@Nullable Object[]> partitions, List<Column> columns) {
      @Nullable Object[] least = leastPartition.values(columns);
      @Nullable Object[] greatest = greatestPartition.values(columns);
      return partitions.stream()
          .anyMatch(
              values ->
                  IntStream.range(0, values.length)
                      .allMatch(
                          i ->
                              values[i] == null
                                  || least[i] == null
                                  || greatest[i] == null
                                  || (ValueOrder.compare(least[i], values[i]) <= 0
                                      && ValueOrder.compare(values[i], greatest[i]) <= 0)));
    }
  }

  private List<Manifest> listed(List<String> lists) {
    List<Manifest> all = new ArrayList<>();
    Parallel.map(
            lists,
            list -> {
              List<Manifest> manifests = new ArrayList<>();
              AvroRecords.forEach(
                  storage, folder.child(list), record -> manifests.add(new Manifest(record)));
              return manifests;
            })
        .forEach(all::addAll);
    return all;
  }

  public void forEachLive(Snapshot snapshot, Consumer<FileEntry> action) {
    forEachLive(listed(snapshot.manifestLists()), bucket -> true, action);
  }

  /** Only the files of some buckets, from the manifests whose partitions may include theirs. */
  public void forEachLive(
      Snapshot snapshot,
      Set<Bucket> buckets,
      List<Column> partitionColumns,
      Consumer<FileEntry> action) {
    List<Manifest> manifests = listed(snapshot.manifestLists());
    if (!partitionColumns.isEmpty() && ValueOrder.covers(partitionColumns)) {
      List<@Nullable Object[]> partitions =
          buckets.stream()
              .map(Bucket::partition)
              .distinct()
              .map(row -> row.values(partitionColumns))
              .collect(toList());
      manifests.removeIf(manifest -> !manifest.mayHaveAnyOf(partitions, partitionColumns));
    }
    forEachLive(manifests, buckets::contains, action);
  }

  private void forEachLive(
      List<Manifest> manifests, Predicate<Bucket> isWanted, Consumer<FileEntry> action) {
    Set<List<Object>> deleted = new HashSet<>();
    Object purpose = new Object();
    try {
      forEach(
          manifests,
          false,
          file -> {
            if (isWanted.test(file.bucket()) && deleted.add(file.entryKey())) {
              storage.memory().keepFiles(purpose, deleted.size());
            }
          });
      forEach(
          manifests,
          true,
          file -> {
            if (isWanted.test(file.bucket())
                && (deleted.isEmpty() || !deleted.contains(file.entryKey()))) {
              action.accept(file);
            }
          });
    } finally {
      storage.memory().release(purpose);
    }
  }

  /** Streams the entries that these commits wrote: first all deletes, then all adds. */
  public void forEachChange(List<Snapshot> commits, Consumer<FileEntry> action) {
    List<Manifest> manifests =
        listed(commits.stream().map(commit -> commit.manifestLists().get(1)).collect(toList()));
    forEach(manifests, false, action);
    forEach(manifests, true, action);
  }

  private void forEach(List<Manifest> manifests, boolean wantsAdds, Consumer<FileEntry> action) {
    List<Manifest> wanted =
        manifests.stream()
            .filter(manifest -> (wantsAdds ? manifest.adds : manifest.deletes) > 0)
            .collect(toList());
    Storage ahead =
        storage.readingAhead(wanted, manifest -> manifest.location, manifest -> manifest.size);
    for (Manifest manifest : wanted) {
      AtomicLong left = new AtomicLong(manifest.adds + manifest.deletes);
      AvroRecords.forEach(
          ahead,
          manifest.location,
          record -> {
            FileEntry file = FileEntry.parse(record);
            left.decrementAndGet();
            if (file.isAdd() == wantsAdds) {
              action.accept(file);
            }
          });
      // Avro takes a file that was cut short for one with fewer records.
      if (left.get() != 0) {
        throw new MalformedException(
            manifest.location, "it has other entries than its list counts", null);
      }
    }
  }

  /** The deletion vectors, by {@link FileEntry#fileKey}. They stay booked until the next call. */
  public Map<List<Object>, Vector> vectors(Snapshot snapshot) {
    Map<List<Object>, Vector> vectors = new HashMap<>();
    snapshot
        .indexManifest()
        .ifPresent(
            name ->
                AvroRecords.forEach(
                    storage,
                    folder.child(name),
                    index -> {
                      Vector.allIn(index).forEach(vector -> vectors.put(vector.fileKey(), vector));
                      // A difference has those of two snapshots.
                      storage.memory().keepFiles(Vector.class, 2L * vectors.size());
                    }));
    return vectors;
  }
}
