package org.apache.xtable.engine.format.iceberg.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.xtable.engine.format.iceberg.equality.EqualityIndex;
import org.apache.xtable.engine.format.iceberg.manifest.ListedManifest;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.format.iceberg.read.DeleteIndex;
import org.apache.xtable.engine.format.iceberg.read.EntryReader;
import org.apache.xtable.engine.format.iceberg.read.PositionDeletes;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/**
 * What changed between a snapshot and its ancestor, found by comparing the manifests that they do
 * not share. Entries marked as deleted are not used, since some writers omit them.
 */
final class SnapshotDifference {
  /** A removed file's partition only saves its mirror time, so no more than these are kept. */
  private static final int MOST_PARTITIONS = 10_000;

  private static final int UNKNOWN_PARTITION = -1;

  private static final Codec<DroppedEntry> DROPPED_ENTRY =
      Codec.of(
          (record, entry) ->
              record.putLong(entry.sequenceNumber).putLong(entry.partition).putLong(entry.size),
          record -> new DroppedEntry(record.number(), (int) record.number(), record.number()));

  private final Storage storage;
  private final MemoryAccount memory;
  private final Manifests manifests;
  private final EntryReader entries;
  private final DeleteIndex deletes;
  private final @Nullable Snapshot ancestor;
  private final Snapshot snapshot;

  private final EqualityIndex addedEquality;
  private final EqualityIndex droppedEquality;

  /** By data file, the position delete files that only the ancestor has. */
  private final Map<String, List<ManifestEntry>> droppedPositions = new HashMap<>();

  SnapshotDifference(
      TableContext table,
      Manifests manifests,
      EntryReader entries,
      @Nullable Snapshot ancestor,
      Snapshot snapshot) {
    this.storage = table.storage();
    this.memory = table.memory();
    this.manifests = manifests;
    this.entries = entries;
    this.deletes = new DeleteIndex(table, manifests, snapshot);
    this.ancestor = ancestor;
    this.snapshot = snapshot;

    this.addedEquality = new EqualityIndex(manifests.metadata());
    this.droppedEquality = new EqualityIndex(manifests.metadata());
  }

  /** Goes by the snapshot's summary, in which some writers leave the count out. */
  static boolean mayHaveEqualityDeletes(Snapshot snapshot) {
    return snapshot.sequenceNumber() > 0
        && (snapshot.summary() == null
            || !"0".equals(snapshot.summary().get(SnapshotSummary.TOTAL_EQ_DELETES_PROP)));
  }

  /** Whether the delete files that a replay keeps are sure to fit in memory. */
  boolean fits() {
    long deleteEntries =
        Manifests.liveFiles(onlyIn(ancestor, snapshot, ManifestContent.DELETES))
            + Manifests.liveFiles(onlyIn(snapshot, ancestor, ManifestContent.DELETES));
    return memory.hasRoomForFiles(DeleteIndex.PATHS_PER_ENTRY * deleteEntries);
  }

  void replay(FileChangeSink sink) {
    try (deletes;
        SpillMap<DroppedEntry> gone = new SpillMap<>(memory, DROPPED_ENTRY);
        DuplicateFileCheck duplicates = new DuplicateFileCheck(memory)) {
      replay(sink, gone, duplicates);
    } finally {
      memory.release(this);
    }
  }

  private void replay(
      FileChangeSink sink, SpillMap<DroppedEntry> gone, DuplicateFileCheck duplicates) {
    Map<String, ManifestEntry> withChangedDeletes = pathsWithChangedDeletes();
    List<Partition> partitions = readDroppedManifests(gone);
    List<ListedManifest> written = onlyIn(snapshot, ancestor, ManifestContent.DATA);
    List<ListedManifest> inherited = new ArrayList<>(manifests.of(snapshot, ManifestContent.DATA));
    inherited.removeAll(new HashSet<>(written));

    DuplicateSuspects repeated = new DuplicateSuspects(storage, manifests, ancestor, inherited);
    manifests.forEachEntry(
        written,
        file -> {
          duplicates.add(file);
          DroppedEntry before = gone.remove(file.location());
          boolean deletesChanged = withChangedDeletes.remove(file.location()) != null;
          if (before == null) {
            repeated.add(file);
            sink.add(read(file));
          } else if (before.sequenceNumber != file.dataSequenceNumber()) {
            sink.changeDeletes(readChanged(file, mayHaveEqualityDeletes(requireNonNull(ancestor))));
          } else {
            replayIfChanged(file, deletesChanged, sink);
          }
        });
    if (repeated.awaitsLookups()) {
      // They then share a round trip with the footers of the same files.
      Supplier<List<ListedManifest>> suspects = repeated.suspectsLater();
      sink.checkLater(() -> requireNoRepeats(written, suspects.get()));
    } else {
      manifests.forEachEntry(repeated.suspects(), duplicates::add);
    }

    gone.forEach(
        (path, before) -> {
          withChangedDeletes.remove(path);
          Location file = storage.locate(path);
          sink.remove(
              before.partition == UNKNOWN_PARTITION
                  ? RemovedFile.at(file)
                  : RemovedFile.of(file, partitions.get(before.partition), before.size));
        });
    replayUntouchedFiles(inherited, withChangedDeletes, sink);
  }

  private void requireNoRepeats(List<ListedManifest> written, List<ListedManifest> suspects) {
    if (!suspects.isEmpty()) {
      try (DuplicateFileCheck duplicates = new DuplicateFileCheck(memory)) {
        manifests.forEachEntry(written, duplicates::add);
        manifests.forEachEntry(suspects, duplicates::add);
      }
    }
  }

  /**
   * Notes the entry of each file in the manifests that only the ancestor has. After a rewrite of
   * all manifests that is every file of the table.
   *
   * @return the partitions, which the entries name by their places
   */
  private List<Partition> readDroppedManifests(SpillMap<DroppedEntry> files) {
    Map<Partition, Integer> places = new LinkedHashMap<>();
    manifests.forEachEntry(
        onlyIn(ancestor, snapshot, ManifestContent.DATA),
        file -> {
          Partition partition = entries.partition(file);
          if (places.size() < MOST_PARTITIONS) {
            places.putIfAbsent(partition, places.size());
          }
          files.put(
              file.location(),
              new DroppedEntry(
                  file.dataSequenceNumber(),
                  places.getOrDefault(partition, UNKNOWN_PARTITION),
                  file.fileSizeInBytes()));
        });
    return List.copyOf(places.keySet());
  }

  /** Reports the files whose deletes changed, but whose entries are in manifests that did not. */
  private void replayUntouchedFiles(
      List<ListedManifest> inherited, Map<String, ManifestEntry> left, FileChangeSink sink) {
    Predicate<ListedManifest> mayHoldOne =
        manifest ->
            addedEquality.mayTouch(manifest, manifests)
                || droppedEquality.mayTouch(manifest, manifests)
                || left.values().stream()
                    .anyMatch(
                        delete -> manifests.mayHold(manifest, delete.specId(), delete.partition()));
    List<ListedManifest> candidates = inherited.stream().filter(mayHoldOne).collect(toList());
    Manifests.Reader reader = manifests.reader(candidates);
    for (ListedManifest manifest : candidates) {
      if (mayHoldOne.test(manifest)) {
        reader.read(
            manifest, file -> replayIfChanged(file, left.remove(file.location()) != null, sink));
      }
    }
  }

  private void replayIfChanged(ManifestEntry file, boolean positionsChanged, FileChangeSink sink) {
    boolean lostEquality = droppedEquality.mayTouch(file);
    if (positionsChanged || lostEquality || addedEquality.mayTouch(file)) {
      sink.changeDeletes(readChanged(file, lostEquality));
    }
  }

  /**
   * Indexes the delete files that only one snapshot has. Returns, for each data file whose position
   * deletes changed, one such delete file, to tell its partition.
   */
  private Map<String, ManifestEntry> pathsWithChangedDeletes() {
    Map<String, ManifestEntry> dropped = new HashMap<>();
    List<ManifestEntry> added = new ArrayList<>();
    Runnable book =
        () -> memory.keepFiles(this, DeleteIndex.PATHS_PER_ENTRY * (dropped.size() + added.size()));
    manifests.forEachEntry(
        onlyIn(ancestor, snapshot, ManifestContent.DELETES),
        file -> {
          dropped.put(entryKey(file), trimmed(file));
          book.run();
        });
    manifests.forEachEntry(
        onlyIn(snapshot, ancestor, ManifestContent.DELETES),
        file -> {
          if (dropped.remove(entryKey(file)) == null) {
            added.add(trimmed(file));
            book.run();
          }
        });
    deletes.readAhead(Stream.concat(dropped.values().stream(), added.stream()).collect(toList()));
    Map<String, ManifestEntry> paths = new HashMap<>();
    added.forEach(file -> index(file, addedEquality, path -> paths.put(path, file)));
    for (ManifestEntry file : dropped.values()) {
      index(
          file,
          droppedEquality,
          path -> {
            paths.put(path, file);
            droppedPositions.computeIfAbsent(path, key -> new ArrayList<>()).add(file);
          });
    }
    return paths;
  }

  private void index(ManifestEntry file, EqualityIndex equality, Consumer<String> namedPath) {
    if (file.content() == FileContent.EQUALITY_DELETES) {
      equality.add(file);
    } else {
      deletes.pathsNamedBy(file).forEach(namedPath);
    }
  }

  private static String entryKey(ManifestEntry file) {
    return PositionDeletes.identity(file) + "@" + file.dataSequenceNumber();
  }

  /** A copy with only the statistics that tell which data files it touches. */
  private static ManifestEntry trimmed(ManifestEntry file) {
    List<Integer> ids = new ArrayList<>(file.equalityFieldIds());
    ids.add(MetadataColumns.DELETE_FILE_PATH.fieldId());
    return file.withStatisticsOf(ids);
  }

  private DataFile readChanged(ManifestEntry file, boolean lostEquality) {
    return deletes.applyChangedTo(
        entries.readWithoutDeletes(file, snapshot.timestampMillis()),
        file,
        requireNonNull(ancestor).sequenceNumber(),
        lostEquality,
        droppedPositions.getOrDefault(file.location(), List.of()));
  }

  private DataFile read(ManifestEntry file) {
    return entries.read(file, deletes, snapshot.timestampMillis());
  }

  private List<ListedManifest> onlyIn(
      @Nullable Snapshot one, @Nullable Snapshot other, ManifestContent content) {
    Set<String> shared =
        manifests.of(other, content).stream().map(ListedManifest::path).collect(toSet());
    return manifests.of(one, content).stream()
        .filter(manifest -> !shared.contains(manifest.path()))
        .collect(toList());
  }

  /** What is kept of an entry in a manifest that the snapshot no longer lists. */
  private static final class DroppedEntry {
    final long sequenceNumber;
    final int partition;
    final long size;

    DroppedEntry(long sequenceNumber, int partition, long size) {
      this.sequenceNumber = sequenceNumber;
      this.partition = partition;
      this.size = size;
    }
  }
}
