package org.apache.xtable.engine.format.hudi.target.index;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.xtable.engine.format.hudi.table.FolderValues;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.target.state.FileLinks;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/**
 * The files that a mirror's metadata table lists, by their paths from the mirror's root. A replaced
 * file stays for as long as its commit does, for time travel and for queries that are under way.
 *
 * <p>It reads only the folders that it is asked about, so a small commit costs little in a large
 * table. Any call may therefore find the mirror malformed. Thread-safe.
 */
public final class FileIndex implements AutoCloseable {
  /** Once this many folders have been looked up, reading them all may cost less than going on. */
  private static final int MIN_LOOKUPS = 32;

  private static final int BLOCKS_PER_LOOKUP = 4;

  /** One listed file. */
  public static final class Entry {
    private static final Codec<Entry> CODEC =
        Codec.of(
            (record, entry) -> record.putLong(entry.size).putText(entry.addedAt),
            record -> new Entry(record.number(), record.text()));

    private final long size;
    private final String addedAt;

    private Entry(long size, String addedAt) {
      this.size = size;
      this.addedAt = addedAt;
    }

    public long size() {
      return size;
    }

    public String addedAt() {
      return addedAt;
    }
  }

  private final IndexSummary summary;
  private final SpillMap<Entry> entries;

  /** The time of the commit that replaced a file. */
  private final SpillMap<String> replaced;

  /** Null once all of it has been read. */
  private @Nullable StoredListings unread;

  private final Set<String> readKeys = new HashSet<>();
  private boolean hasReadChanges;

  /** An index of no files. */
  public FileIndex(MemoryAccount memory) {
    this(memory, new IndexSummary(memory));
    summary.isWhole = true;
  }

  private FileIndex(MemoryAccount memory, IndexSummary summary) {
    this.summary = summary;
    this.entries = new SpillMap<>(memory, Entry.CODEC);
    this.replaced = new SpillMap<>(memory, Codec.TEXT);
  }

  /** Reads nothing yet. {@code closed} is an index of the same commit, if there has been one. */
  public static FileIndex open(MirrorFolder folder, MirrorCommit head, @Nullable FileIndex closed) {
    MemoryAccount memory = folder.storage().memory();
    boolean isSummed = closed != null && closed.summary.isWhole;
    FileIndex index =
        new FileIndex(memory, isSummed ? requireNonNull(closed).summary : new IndexSummary(memory));
    index.unread = new StoredListings(folder, head, index.new Loader());
    return index;
  }

  private final class Loader implements StoredListings.Sink {
    @Override
    public void addFolder(String folder) {
      summary.partitions.add(folder);
    }

    @Override
    public void add(String path, long size, String addedAt) {
      if (entries.putIfAbsent(path, new Entry(size, addedAt)) == null && !summary.isWhole) {
        summary.add(path, !isReplaced(path));
      }
    }

    @Override
    public void replace(String path, String commitTime) {
      if (replaced.putIfAbsent(path, commitTime) == null && !summary.isWhole) {
        summary.replacedByTime.merge(commitTime, 1, Integer::sum);
      }
    }
  }

  /** Reads the replacements and the logs, and then whatever else is wanted. */
  private void read(Consumer<StoredListings> more) {
    StoredListings stored = unread;
    if (stored == null) {
      return;
    }
    try {
      if (!hasReadChanges) {
        stored.readChanges();
        hasReadChanges = true;
      }
      more.accept(stored);
    } catch (RuntimeException problem) {
      // A file may be half counted, or come from a damaged block, so nobody may go on from here.
      close();
      throw stored.failure(problem);
    }
  }

  public synchronized void readAll() {
    read(StoredListings::readBase);
    unread = null;
    summary.isWhole = true;
  }

  private void readRecord(String key) {
    if (unread == null || readKeys.contains(key)) {
      return;
    }
    int mostLookups = Math.max(MIN_LOOKUPS, unread.blocksOfBase() / BLOCKS_PER_LOOKUP);
    if (key.equals(TableLayout.ROOT_KEY) || readKeys.size() >= mostLookups) {
      readAll();
    } else {
      read(stored -> stored.readBase(key));
      readKeys.add(key);
    }
  }

  private IndexSummary wholeSummary() {
    if (!summary.isWhole) {
      readAll();
    }
    return summary;
  }

  private boolean isReplaced(String path) {
    return !replaced.isEmpty() && replaced.containsKey(path);
  }

  /** Whether the file is live or has been replaced. */
  public synchronized boolean isListed(String path) {
    if (summary.isWhole && summary.countNamesakes(path) == 0) {
      return false;
    }
    readRecord(FileListings.keyOf(path));
    return entries.containsKey(path);
  }

  public synchronized boolean isLive(String path) {
    return liveEntry(path).isPresent();
  }

  public synchronized Optional<Entry> liveEntry(String path) {
    readRecord(FileListings.keyOf(path));
    return Optional.ofNullable(entries.get(path)).filter(entry -> !isReplaced(path));
  }

  /** Gives the replaced files too. */
  public void forEach(BiConsumer<String, Entry> action) {
    readAll();
    entries.forEach(action);
  }

  /** Gives the path and size of each file that no commit has replaced. */
  public void forEachLive(ObjLongConsumer<String> action) {
    forEach(
        (path, entry) -> {
          if (!isReplaced(path)) {
            action.accept(path, entry.size);
          }
        });
  }

  /** The partitions of a partitioned mirror, emptied ones included. */
  public synchronized Set<String> folders() {
    if (!summary.isWhole) {
      readRecord(TableLayout.PARTITIONS_KEY);
    }
    return Collections.unmodifiableSet(summary.partitions);
  }

  public synchronized boolean hasLiveFilesIn(String folder) {
    if (!summary.isWhole) {
      readRecord(folder);
    }
    IndexSummary.Folder counts = summary.folders.get(folder);
    return counts != null && counts.live > 0;
  }

  /** Whether some folder lists only files that have been replaced. */
  public synchronized boolean hasEmptiedFolder() {
    return countReplacedFrom(MirrorCommit.NO_PARENT) > 0
        && !foldersWhere(folder -> folder.live == 0).isEmpty();
  }

  /** The folders of the listed files, live or replaced. */
  public Set<String> foldersWithFiles() {
    return foldersWhere(folder -> true);
  }

  /** The folders that list a link, live or replaced. */
  public Set<String> foldersWithLinks() {
    return foldersWhere(folder -> folder.links > 0);
  }

  /** Whether a listed file is not directly in the mirror's root. */
  public boolean hasSubfolders() {
    return foldersWithFiles().stream().anyMatch(folder -> !folder.isEmpty());
  }

  private synchronized Set<String> foldersWhere(Predicate<IndexSummary.Folder> isWanted) {
    Set<String> names = new HashSet<>();
    wholeSummary()
        .folders
        .forEach(
            (name, folder) -> {
              if (isWanted.test(folder)) {
                names.add(name);
              }
            });
    return names;
  }

  /** The folders of a partitioned mirror that hold live files, by the values in their names. */
  public Map<List<String>, Location> livePartitions(Location root) {
    return foldersWhere(folder -> folder.live > 0).stream()
        .collect(toMap(FileIndex::valuesIn, root::child));
  }

  private static List<String> valuesIn(String folder) {
    return Stream.of(folder.split("/", -1))
        .map(FolderValues::afterName)
        .map(PartitionPathEncodeUtils::unescapePathName)
        .collect(toList());
  }

  public synchronized long countLive() {
    return wholeSummary().folders.values().stream().mapToLong(folder -> folder.live).sum();
  }

  /** How many of the listed files were replaced by this commit or a later one. */
  public synchronized long countReplacedFrom(String commitTime) {
    if (!summary.isWhole) {
      read(stored -> {});
    }
    long count = 0;
    for (int ofCommit : summary.replacedByTime.tailMap(commitTime).values()) {
      count += ofCommit;
    }
    return count;
  }

  /** How many listed files, in any folder, may have the same file name as this path, up to two. */
  public synchronized int countNamesakes(String path) {
    return wholeSummary().countNamesakes(path);
  }

  /** Lists a live file, unless its path is listed. Returns whether it was new. */
  public synchronized boolean add(String path, long size, String addedAt, MirrorConfig config) {
    boolean isNew = entries.putIfAbsent(path, new Entry(size, addedAt)) == null;
    if (isNew) {
      summary.add(path, true);
      if (config.isPartitioned()) {
        summary.partitions.add(FileLinks.partitionOf(path));
      }
    }
    return isNew;
  }

  /** The file has to be known as live. */
  public synchronized void replace(String path, String commitTime) {
    if (replaced.putIfAbsent(path, commitTime) == null) {
      summary.replacedByTime.merge(commitTime, 1, Integer::sum);
      requireNonNull(summary.folders.get(FileLinks.partitionOf(path))).live--;
    }
  }

  /**
   * Adds what an earlier index lists and this one lacks, less the files replaced before a commit.
   *
   * @param onLive gets each path that it adds as live
   */
  public void takeOver(
      FileIndex earlier, MirrorConfig config, String retainedFrom, Consumer<String> onLive) {
    earlier.forEach(
        (path, entry) -> {
          String replacedAt = earlier.replaced.isEmpty() ? null : earlier.replaced.get(path);
          boolean isRetained = replacedAt == null || replacedAt.compareTo(retainedFrom) >= 0;
          if (isRetained && add(path, entry.size, entry.addedAt, config)) {
            if (replacedAt == null) {
              onLive.accept(path);
            } else {
              replace(path, replacedAt);
            }
          }
        });
    summary.partitions.addAll(earlier.folders());
  }

  /** True once a read has failed, or the sync has ended in which the index spilled. */
  public boolean isClosed() {
    return entries.isClosed() || replaced.isClosed();
  }

  @Override
  public void close() {
    entries.close();
    replaced.close();
    summary.release();
  }
}
