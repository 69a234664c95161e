package org.apache.xtable.engine.format.iceberg.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.Snapshot;
import org.apache.xtable.engine.format.iceberg.equality.Continuity;
import org.apache.xtable.engine.format.iceberg.equality.EqualityIndex;
import org.apache.xtable.engine.format.iceberg.manifest.ListedManifest;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillList;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.mirror.DeletionVectors;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.parallel.Batch;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Which deletes apply to each data file of one snapshot. */
public final class DeleteIndex implements AutoCloseable {

  /** The memory of one delete file's entry, in units of one data file's path. */
  public static final long PATHS_PER_ENTRY = 2;

  /** The most memory that a bitmap takes for one position, unless positions are very far apart. */
  private static final long BYTES_PER_POSITION = 4;

  private static final int SHARED_FILES_AT_ONCE = 1024;
  private static final long NO_LINK = -1;

  private static final Codec<Link> LINK =
      Codec.of(
          (record, link) -> PositionDeletes.CODEC.write(record.putLong(link.previous), link.file),
          record -> new Link(record.number(), PositionDeletes.CODEC.read(record)));

  private final Storage storage;
  private final MemoryAccount memory;

  private final Manifests manifests;
  private final List<ListedManifest> unread;
  private final EqualityIndex equalityDeletes;
  private long equalityFiles;

  /** Each data file's position delete files, as a chain that starts at its last link. */
  private final SpillList<Link> links;

  private final SpillMap<Long> lastLinkByPath;

  public DeleteIndex(TableContext table, Manifests manifests, @Nullable Snapshot snapshot) {
    this.storage = table.storage();
    this.memory = table.memory();
    this.links = new SpillList<>(memory, LINK);
    this.lastLinkByPath = new SpillMap<>(memory, Codec.NUMBER);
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
    if (needed.isEmpty()) {
      return;
    }
    unread.removeAll(new HashSet<>(needed));
    List<ManifestEntry> shared = new ArrayList<>();
    manifests.forEachEntry(
        needed,
        file -> {
          if (isShared(file)) {
            shared.add(file.withoutStatistics());
          } else {
            add(file);
          }
          if (shared.size() == SHARED_FILES_AT_ONCE) {
            addShared(shared);
          }
        });
    addShared(shared);
  }

  private void addShared(List<ManifestEntry> files) {
    readAhead(files);
    files.forEach(this::add);
    files.clear();
  }

  /** Reads the shared files among these in parallel, so that {@link #pathsNamedBy} has them. */
  public void readAhead(Collection<ManifestEntry> files) {
    Batch batch = new Batch(memory);
    files.stream()
        .filter(file -> isShared(file) && !memory.shelf().containsKey(file.location()))
        .forEach(
            file ->
                batch.add(
                    file.fileSizeInBytes() + BYTES_PER_POSITION * file.recordCount(),
                    () -> new PositionDeletes(file).read(storage),
                    positions -> shelve(file.location(), positions)));
    batch.flush();
  }

  private static boolean isShared(ManifestEntry file) {
    return file.content() == FileContent.POSITION_DELETES
        && file.recordCount() > 0
        && file.referencedDataFile() == null;
  }

  /** The paths of the data files that a position delete file names. */
  public List<String> pathsNamedBy(ManifestEntry entry) {
    PositionDeletes file = new PositionDeletes(entry);
    if (file.onlyDataFile().isPresent()) {
      return List.of(file.onlyDataFile().get());
    }
    if (!memory.shelf().containsKey(file.location())) {
      shelve(file.location(), file.read(storage));
    }
    String paths = new String(requireNonNull(memory.shelf().get(file.location())), UTF_8);
    return paths.isEmpty() ? List.of() : List.of(paths.split("\0", -1));
  }

  private void add(ManifestEntry entry) {
    if (entry.content() == FileContent.EQUALITY_DELETES) {
      equalityDeletes.add(entry);
      // Its bounds take as much memory as the rest of its entry.
      memory.keepFiles(DeleteIndex.class, 2 * PATHS_PER_ENTRY * ++equalityFiles);
    } else if (entry.recordCount() > 0) {
      PositionDeletes file = new PositionDeletes(entry);
      for (String path : pathsNamedBy(entry)) {
        lastLinkByPath.put(path, links.add(new Link(lastLinkOf(path), file)));
      }
    }
  }

  private long lastLinkOf(String path) {
    return requireNonNullElse(lastLinkByPath.get(path), NO_LINK);
  }

  /**
   * Indexing a shared file means reading it, so its paths and positions are kept to avoid a second
   * read.
   */
  private void shelve(String location, Map<String, Roaring64NavigableMap> positions) {
    SpillMap<byte[]> shelf = memory.shelf();
    positions.forEach(
        (path, rows) -> shelf.put(shelfKey(location, path), DeletionVectors.toBytes(rows)));
    shelf.put(location, String.join("\0", positions.keySet()).getBytes(UTF_8));
  }

  private static String shelfKey(String deleteFile, String dataFile) {
    return deleteFile + '\0' + dataFile;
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
    List<PositionDeletes> replaced = candidatesOf(entry);
    replaced.removeAll(List.copyOf(applied(replaced)));
    dropped.stream().map(PositionDeletes::new).forEach(replaced::add);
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
    if (lastLinkByPath.isEmpty()) {
      return Optional.empty();
    }
    List<PositionDeletes> applied = applied(candidatesOf(dataFile));
    String identity =
        applied.stream().map(PositionDeletes::identity).sorted().collect(joining("\n"));
    return applied.isEmpty()
        ? Optional.empty()
        : Optional.of(new RowDeletes(identity, positions(dataFile.location(), applied)));
  }

  private List<PositionDeletes> candidatesOf(ManifestEntry dataFile) {
    List<PositionDeletes> candidates = new ArrayList<>();
    for (long handle = lastLinkOf(dataFile.location()); handle != NO_LINK; ) {
      Link link = links.get(handle);
      if (link.file.sequenceNumber() >= dataFile.dataSequenceNumber()) {
        candidates.add(link.file);
      }
      handle = link.previous;
    }
    Collections.reverse(candidates);
    return candidates;
  }

  /** A vector holds all of a file's deletes, and readers then ignore its position delete files. */
  private static List<PositionDeletes> applied(List<PositionDeletes> candidates) {
    return candidates.stream()
        .filter(PositionDeletes::isVector)
        .findFirst()
        .map(List::of)
        .orElse(candidates);
  }

  /** The supplier may outlive the index, so it refers only to what this one data file needs. */
  private Supplier<Roaring64NavigableMap> positions(String path, List<PositionDeletes> files) {
    Storage store = storage; // A lambda that named the field would keep the index.
    return () -> {
      Roaring64NavigableMap union = new Roaring64NavigableMap();
      for (PositionDeletes file : files) {
        byte[] shelved = store.memory().shelf().get(shelfKey(file.location(), path));
        union.or(
            shelved != null
                ? DeletionVectors.fromBytes(shelved)
                : file.read(store).getOrDefault(path, new Roaring64NavigableMap()));
      }
      return union;
    };
  }

  @Override
  public void close() {
    links.close();
    lastLinkByPath.close();
  }

  private static final class Link {
    final long previous;
    final PositionDeletes file;

    Link(long previous, PositionDeletes file) {
      this.previous = previous;
      this.file = file;
    }
  }
}
