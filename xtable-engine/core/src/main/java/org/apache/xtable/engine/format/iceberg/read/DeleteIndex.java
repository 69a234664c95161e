package org.apache.xtable.engine.format.iceberg.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.Snapshot;
import org.apache.xtable.engine.format.iceberg.equality.Continuity;
import org.apache.xtable.engine.format.iceberg.equality.EqualityIndex;
import org.apache.xtable.engine.format.iceberg.manifest.ListedManifest;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.mirror.DeletionVectors;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.parallel.Batch;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Shelf;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Which deletes apply to each data file of one snapshot. */
public final class DeleteIndex {

  /** The memory of one delete file's entry, in units of one data file's path. */
  public static final long PATHS_PER_ENTRY = 2;

  /** The most memory that a bitmap takes for one position, unless positions are very far apart. */
  private static final long BYTES_PER_POSITION = 4;

  private final Storage storage;
  private final MemoryAccount memory;

  private final Manifests manifests;
  private final List<ListedManifest> unread;
  private final Map<String, List<ManifestEntry>> positionDeletesByPath = new HashMap<>();
  private final EqualityIndex equalityDeletes;

  /**
   * The positions in <em>shared</em> delete files, which cover several data files. Indexing such a
   * file means reading it, so its positions are kept to avoid a second read.
   */
  private final Map<String, Map<String, Shelf.Item>> sharedFiles = new HashMap<>();

  private final Shelf shelf;

  /** The number of pairs of a delete file and a data file that the index holds. */
  private long keptEntries;

  public DeleteIndex(TableContext table, Manifests manifests, @Nullable Snapshot snapshot) {
    this.storage = table.storage();
    this.memory = table.memory();
    this.shelf = new Shelf(memory, Roaring64NavigableMap.class);
    this.equalityDeletes = new EqualityIndex(manifests.metadata());
    this.manifests = manifests;
    this.unread = new ArrayList<>(manifests.of(snapshot, ManifestContent.DELETES));
  }

  /** Reads every delete manifest now. Otherwise each is read when a data file first needs it. */
  public DeleteIndex readWhole() {
    read(manifest -> true);
    return this;
  }

  private void read(Predicate<ListedManifest> isNeeded) {
    List<ListedManifest> needed = unread.stream().filter(isNeeded).collect(toList());
    unread.removeAll(needed);
    List<ManifestEntry> shared = new ArrayList<>();
    manifests.forEachEntry(
        needed,
        file -> {
          if (isShared(file)) {
            shared.add(file.withoutStatistics());
          } else {
            add(file);
          }
        });
    readAhead(shared);
    shared.forEach(this::add);
  }

  /** Reads the shared files among these in parallel, so that {@link #pathsNamedBy} has them. */
  public void readAhead(Collection<ManifestEntry> files) {
    Batch batch = new Batch(memory);
    files.stream()
        .filter(file -> isShared(file) && !sharedFiles.containsKey(file.location()))
        .forEach(
            file ->
                batch.add(
                    file.fileSizeInBytes() + BYTES_PER_POSITION * file.recordCount(),
                    () -> PositionDeletes.read(storage, file),
                    positions -> sharedFiles.put(file.location(), shelved(positions))));
    batch.flush();
  }

  private static boolean isShared(ManifestEntry file) {
    return file.content() == FileContent.POSITION_DELETES
        && file.recordCount() > 0
        && file.referencedDataFile() == null;
  }

  /** A key that is unique to a delete file, or to one deletion vector within a file. */
  public static String identity(ManifestEntry file) {
    return file.location() + "@" + file.contentOffset();
  }

  /** The paths of the data files that a position delete file names. */
  public Set<String> pathsNamedBy(ManifestEntry file) {
    String only = file.referencedDataFile();
    return only != null
        ? Set.of(only)
        : sharedFiles
            .computeIfAbsent(file.location(), key -> shelved(PositionDeletes.read(storage, file)))
            .keySet();
  }

  private void add(ManifestEntry file) {
    if (file.content() == FileContent.EQUALITY_DELETES) {
      equalityDeletes.add(file);
      // Its bounds take as much memory as the rest of its entry.
      countKept(2);
    } else if (file.recordCount() > 0) {
      ManifestEntry kept = file.withoutStatistics();
      for (String path : pathsNamedBy(file)) {
        positionDeletesByPath.computeIfAbsent(path, key -> new ArrayList<>()).add(kept);
      }
      // The memory of a shared file was booked when it was read.
      if (!isShared(file)) {
        countKept(1);
      }
    }
  }

  private Map<String, Shelf.Item> shelved(Map<String, Roaring64NavigableMap> positions) {
    countKept(positions.size());
    Map<String, Shelf.Item> items = new HashMap<>();
    positions.forEach((path, rows) -> items.put(path, shelf.put(DeletionVectors.toBytes(rows))));
    return items;
  }

  private void countKept(int entries) {
    keptEntries += entries;
    memory.keepFiles(DeleteIndex.class, PATHS_PER_ENTRY * keptEntries);
  }

  /** Gives a file the deletes of its entry. */
  public DataFile applyTo(DataFile file, ManifestEntry entry) {
    Optional<RowDeletes> byPosition = positionDeletesOf(entry);
    if (equalityDeletes.mayTouch(entry)) {
      return file.withKeyDeletes(equalityDeletes.pending(entry, byPosition, Optional.empty()));
    }
    return byPosition.isEmpty() ? file : file.withDeletes(byPosition);
  }

  /**
   * Gives a file its deletes, for a mirror that has it as of an earlier snapshot.
   *
   * @param lostEquality whether an equality delete may have applied then, and does not now
   * @param dropped the position delete files that applied then, and are gone
   */
  public DataFile applyChangedTo(
      DataFile file,
      ManifestEntry entry,
      long earlierSequenceNumber,
      boolean lostEquality,
      List<ManifestEntry> dropped) {
    Optional<RowDeletes> byPosition = positionDeletesOf(entry);
    if (lostEquality) {
      return file.withKeyDeletes(equalityDeletes.pending(entry, byPosition, Optional.empty()));
    }
    if (!equalityDeletes.mayTouch(entry)) {
      return file.withDeletes(byPosition);
    }
    List<ManifestEntry> replaced = candidatesOf(entry);
    replaced.removeAll(applied(candidatesOf(entry)));
    replaced.addAll(dropped);
    Continuity continuity =
        new Continuity(earlierSequenceNumber, positions(entry.location(), replaced));
    return file.withKeyDeletes(equalityDeletes.pending(entry, byPosition, Optional.of(continuity)));
  }

  private Optional<RowDeletes> positionDeletesOf(ManifestEntry dataFile) {
    if (!unread.isEmpty()) {
      read(
          manifest ->
              manifest.sequenceNumber() >= dataFile.dataSequenceNumber()
                  && manifests.mayHold(manifest, dataFile.specId(), dataFile.partition()));
    }
    if (!positionDeletesByPath.containsKey(dataFile.location())) {
      return Optional.empty();
    }
    List<ManifestEntry> applied = applied(candidatesOf(dataFile));
    String identity = applied.stream().map(DeleteIndex::identity).sorted().collect(joining("\n"));
    return applied.isEmpty()
        ? Optional.empty()
        : Optional.of(new RowDeletes(identity, positions(dataFile.location(), applied)));
  }

  private List<ManifestEntry> candidatesOf(ManifestEntry dataFile) {
    List<ManifestEntry> candidates =
        new ArrayList<>(positionDeletesByPath.getOrDefault(dataFile.location(), List.of()));
    candidates.removeIf(file -> file.dataSequenceNumber() < dataFile.dataSequenceNumber());
    return candidates;
  }

  /** A vector holds all of a file's deletes, and readers then ignore its position delete files. */
  private static List<ManifestEntry> applied(List<ManifestEntry> candidates) {
    return candidates.stream()
        .filter(file -> file.format() == FileFormat.PUFFIN)
        .findFirst()
        .map(List::of)
        .orElse(candidates);
  }

  /** The supplier may outlive the index, so it refers only to what this one data file needs. */
  private Supplier<Roaring64NavigableMap> positions(String path, List<ManifestEntry> files) {
    Storage store = storage; // A lambda that named the field would keep the index.
    List<Supplier<Roaring64NavigableMap>> parts = new ArrayList<>();
    for (ManifestEntry file : files) {
      Map<String, Shelf.Item> shared = sharedFiles.get(file.location());
      if (shared == null) {
        parts.add(
            () ->
                PositionDeletes.read(store, file).getOrDefault(path, new Roaring64NavigableMap()));
      } else {
        Shelf.Item known = requireNonNull(shared.get(path));
        parts.add(() -> DeletionVectors.fromBytes(known.copy(0, known.bytes().capacity())));
      }
    }
    return () -> {
      Roaring64NavigableMap union = new Roaring64NavigableMap();
      parts.forEach(part -> union.or(part.get()));
      return union;
    };
  }
}
