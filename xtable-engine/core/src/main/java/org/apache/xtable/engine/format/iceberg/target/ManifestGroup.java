package org.apache.xtable.engine.format.iceberg.target;

import static java.util.stream.Collectors.toList;

import java.io.Closeable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.xtable.engine.format.iceberg.manifest.ListedManifest;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestWriter;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillSet;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/** The data manifests, or the delete manifests, of a snapshot that is being written. */
final class ManifestGroup implements Closeable {
  /** Removing a file rewrites its manifest, so this limits the cost of a removal. */
  private static final int MAX_ENTRIES = 2500;

  /** Small manifests are merged at this count, since each costs every reader a request. */
  private static final int MAX_SMALL_MANIFESTS = 6;

  /** A manifest joins a merge only if it grows by a quarter, so that no entry is copied often. */
  private static final int MERGE_RATIO = 4;

  /** Up to this many entries that stay in a rewritten manifest may share a file with others. */
  private static final int FEW_ENTRIES = 256;

  /** Sums of files, for a snapshot's summary. */
  static final class Totals {
    long files;
    long records;
    long bytes;

    private void count(ManifestEntry file) {
      files++;
      records += file.recordCount();
      bytes += file.fileSizeInBytes();
    }
  }

  final Totals added = new Totals();
  final Totals removed = new Totals();

  /** The entries that were written again for the same rows. */
  final Totals carried = new Totals();

  private final Manifests manifests;
  private final Function<Integer, ManifestWriter> writers;
  private final ManifestIndex index;
  private final MemoryAccount memory;
  private final Function<ManifestEntry, String> dataPath;
  private final List<ListedManifest> kept = new ArrayList<>();
  private final List<ListedManifest> written = new ArrayList<>();
  private @Nullable EarlierEntries earlierEntries;
  private @Nullable ManifestGroup carriedEntries;

  /** By spec id, so that files of two specs may take turns. */
  private final Map<Integer, OpenManifest> open = new LinkedHashMap<>();

  /** A writer is opened for a spec id. An entry is identified by the path of its data file. */
  ManifestGroup(
      List<ListedManifest> current,
      ManifestIndex index,
      MemoryAccount memory,
      Function<ManifestEntry, String> dataPath,
      Manifests manifests,
      Function<Integer, ManifestWriter> writers) {
    current.stream().filter(manifest -> manifest.liveFiles() > 0).forEach(kept::add);
    this.index = index;
    this.memory = memory;
    this.dataPath = dataPath;
    this.manifests = manifests;
    this.writers = writers;
  }

  void add(ManifestEntry file) {
    Optional<EarlierEntries.Origin> origin =
        earlierEntries == null ? Optional.empty() : earlierEntries.takeOriginOf(file);
    if (origin.isPresent()) {
      carry(file, origin.get());
    } else {
      writerFor(file).add(file);
      added.count(file);
    }
  }

  /** Starts to write every entry again. Those that are not added again count as removed. */
  void restate(EarlierEntries earlier) {
    earlierEntries = earlier;
    manifests.forEachEntry(kept, earlier::hadEntry);
  }

  /**
   * Writes an entry that the mirror already had. These go in manifests after the new entries, since
   * a streaming reader finds new files by counting entries from the start.
   */
  private void carry(ManifestEntry file, EarlierEntries.Origin origin) {
    if (carriedEntries == null) {
      carriedEntries = new ManifestGroup(List.of(), index, memory, dataPath, manifests, writers);
    }
    carriedEntries
        .writerFor(file)
        .keep(file, origin.snapshotId, origin.dataSequenceNumber, origin.fileSequenceNumber);
    carried.count(file);
  }

  private void endRestatement(EarlierEntries earlier) {
    if (earlier.hasUnmatched()) {
      manifests.forEachEntry(
          kept, entry -> earlier.takeOriginOf(entry).ifPresent(gone -> delete(entry)));
    }
    kept.clear();
    if (carriedEntries != null) {
      kept.addAll(carriedEntries.finish());
    }
    endManifests();
  }

  void removeAll() {
    manifests.forEachEntry(kept, this::delete);
    kept.clear();
    endManifests();
  }

  private void delete(ManifestEntry file) {
    removed.count(file);
    writerFor(file).delete(file);
  }

  /**
   * Removes the entries of some data files, and takes each one that it finds out of the set.
   *
   * @param isLikely tells which to try first of the manifests that the index does not know
   */
  void remove(
      SpillSet left, Function<String, Location> locate, Predicate<ListedManifest> isLikely) {
    IntStream.Builder unsorted = IntStream.builder();
    left.forEach(file -> unsorted.add(ManifestIndex.hash(file)));
    int[] hashes = unsorted.build().sorted().toArray();
    Predicate<ManifestEntry> isRemoved =
        file ->
            Arrays.binarySearch(hashes, ManifestIndex.hash(dataPath.apply(file))) >= 0
                && left.remove(locate.apply(dataPath.apply(file)).toString());
    List<ListedManifest> likely = new ArrayList<>();
    List<ListedManifest> unlikely = new ArrayList<>();
    for (ListedManifest manifest : left.isEmpty() ? List.<ListedManifest>of() : kept) {
      Optional<Boolean> mayList = index.mayList(manifest.path(), hashes);
      if (mayList.orElseGet(() -> isLikely.test(manifest))) {
        likely.add(0, manifest);
      } else if (mayList.isEmpty()) {
        // A driver in another time zone may have filed the same partition under another value.
        unlikely.add(manifest);
      }
    }
    for (List<ListedManifest> candidates : List.of(likely, unlikely)) {
      Manifests.Reader reader = manifests.reader(candidates);
      for (int next = 0; next < candidates.size() && !left.isEmpty(); next++) {
        remove(reader, candidates.get(next), isRemoved);
      }
    }
  }

  /**
   * Rewrites a manifest without the removed entries. The others are buffered during the search if
   * they fit in memory, and are otherwise read a second time.
   */
  private void remove(
      Manifests.Reader reader, ListedManifest manifest, Predicate<ManifestEntry> isRemoved) {
    List<ManifestEntry> buffered = new ArrayList<>();
    AtomicLong staying = new AtomicLong();
    IntStream.Builder hashes = IntStream.builder();
    Map<String, ManifestEntry> gone = new LinkedHashMap<>();
    reader.read(
        manifest,
        entry -> {
          hashes.add(ManifestIndex.hash(dataPath.apply(entry)));
          if (isRemoved.test(entry)) {
            gone.put(dataPath.apply(entry), entry.withoutStatistics());
          } else if (staying.getAndIncrement() == buffered.size()
              && memory.mayBuffer(this, manifest.liveFiles() * entry.heapBytes())) {
            buffered.add(entry);
          }
        });
    index.put(manifest.path(), hashes.build());
    if (!gone.isEmpty()) {
      kept.remove(manifest);
      gone.values().forEach(this::delete);
      if (buffered.size() == staying.get()) {
        buffered.forEach(this::keep);
      } else {
        reader.read(
            manifest,
            entry -> {
              if (gone.remove(dataPath.apply(entry)) == null) {
                keep(entry);
              }
            });
      }
      // Other entries go to a new manifest, so that this one's range of partitions stays narrow.
      if (staying.get() > FEW_ENTRIES) {
        endManifests();
      }
    }
    memory.release(this);
  }

  /** Merges small manifests, and returns all that the snapshot lists. */
  List<ListedManifest> finish() {
    endManifests();
    if (earlierEntries != null) {
      endRestatement(earlierEntries);
    }
    List<ListedManifest> merged = manifestsToMerge();
    kept.removeAll(merged);
    manifests.forEachEntry(merged, this::keep);
    endManifests();
    return Stream.concat(written.stream(), kept.stream()).collect(toList());
  }

  private List<ListedManifest> manifestsToMerge() {
    List<ListedManifest> small =
        kept.stream()
            .filter(manifest -> manifest.liveFiles() < MAX_ENTRIES / 2)
            .sorted(Comparator.comparingLong(ListedManifest::liveFiles))
            .collect(toList());
    if (small.size() < MAX_SMALL_MANIFESTS) {
      return List.of();
    }
    int count = 2;
    long entries = small.get(0).liveFiles() + small.get(1).liveFiles();
    while (count < small.size() && small.get(count).liveFiles() <= MERGE_RATIO * entries) {
      entries += small.get(count++).liveFiles();
    }
    return small.subList(0, count);
  }

  private void keep(ManifestEntry file) {
    writerFor(file)
        .keep(file, file.snapshotId(), file.dataSequenceNumber(), file.fileSequenceNumber());
  }

  private ManifestWriter writerFor(ManifestEntry file) {
    OpenManifest last = open.get(file.specId());
    if (last != null && last.entries == MAX_ENTRIES) {
      open.remove(file.specId());
      last.end();
    }
    OpenManifest manifest = open.computeIfAbsent(file.specId(), OpenManifest::new);
    manifest.entries++;
    manifest.hashes.add(ManifestIndex.hash(dataPath.apply(file)));
    return manifest.writer;
  }

  @Override
  public void close() {
    if (earlierEntries != null) {
      earlierEntries.close();
    }
    endManifests();
    if (carriedEntries != null) {
      carriedEntries.close();
    }
  }

  private void endManifests() {
    for (Iterator<OpenManifest> left = open.values().iterator(); left.hasNext(); ) {
      OpenManifest manifest = left.next();
      left.remove();
      manifest.end();
    }
  }

  private final class OpenManifest {
    final ManifestWriter writer;
    final IntStream.Builder hashes = IntStream.builder();
    int entries;

    OpenManifest(int specId) {
      this.writer = writers.apply(specId);
    }

    void end() {
      ListedManifest manifest = writer.finish();
      written.add(manifest);
      index.put(manifest.path(), hashes.build());
    }
  }
}
