package org.apache.xtable.engine.format.hudi.target.index;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.FileGroup;
import org.apache.xtable.engine.format.hudi.table.FolderValues;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.format.hudi.target.state.FileLinks;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.jspecify.annotations.Nullable;

/**
 * The files that a mirror's metadata table lists, by their paths from the mirror's root. A replaced
 * file stays for as long as its commit does, for time travel and for queries that are under way.
 */
public final class FileIndex {
  /** One listed file. */
  public static final class Entry {
    private final long size;
    private final String addedAt;
    private final @Nullable String replacedAt;

    private Entry(long size, String addedAt, @Nullable String replacedAt) {
      this.size = size;
      this.addedAt = addedAt;
      this.replacedAt = replacedAt;
    }

    public long size() {
      return size;
    }

    public String addedAt() {
      return addedAt;
    }

    private boolean isLive() {
      return replacedAt == null;
    }
  }

  /** A linked map is faster to iterate, since its entries follow each other in memory. */
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  private final Tally byName = new Tally(TableLayout::nameOf, entry -> true);
  private final Set<String> folders = new HashSet<>();
  private final Tally byFolder = new Tally(FileLinks::partitionOf, entry -> true);
  private final Tally liveByFolder = new Tally(FileLinks::partitionOf, Entry::isLive);
  private final NavigableMap<String, Integer> replacedByTime = new TreeMap<>();

  public static FileIndex load(MirrorFolder folder, MirrorCommit head) {
    FileIndex index = new FileIndex();
    MetadataTable table = new MetadataTable(folder, head);
    table.readListings(
        (key, files) -> {
          long count = (long) index.entries.size() + files.size();
          folder.storage().memory().keepFiles(FileIndex.class, count);
          FileListings.readInto(index, head.config(), key, files);
        });
    List<TimelineFile> replacing = new ArrayList<>(folder.retainedCommits(head));
    replacing.removeIf(commit -> !commit.is(TimelineFile.REPLACE_COMMIT));
    List<Set<FileGroup>> replaced =
        Parallel.map(replacing, it -> CommitMetadata.read(folder.storage(), it.file()).replaced());
    for (int i = 0; i < replacing.size(); i++) {
      for (FileGroup group : replaced.get(i)) {
        index.replace(group.pathOf(group.id()), replacing.get(i).time());
      }
    }
    return index;
  }

  /** A copy without the files that were replaced before a commit. */
  public FileIndex retainingFrom(String time) {
    FileIndex retained = new FileIndex();
    retained.folders.addAll(folders);
    for (Map.Entry<String, Entry> file : entries.entrySet()) {
      String replacedAt = file.getValue().replacedAt;
      if (replacedAt == null || replacedAt.compareTo(time) >= 0) {
        retained.put(file.getKey(), file.getValue());
      }
    }
    return retained;
  }

  public boolean isLive(String path) {
    Entry entry = entries.get(path);
    return entry != null && entry.isLive();
  }

  public Map<String, Entry> entries() {
    return Collections.unmodifiableMap(entries);
  }

  /** Gives the path and size of each file that no commit has replaced. */
  public void forEachLive(ObjLongConsumer<String> action) {
    entries.forEach(
        (path, entry) -> {
          if (entry.isLive()) {
            action.accept(path, entry.size);
          }
        });
  }

  /** The partitions of a partitioned mirror, emptied ones included. */
  public Set<String> folders() {
    return Collections.unmodifiableSet(folders);
  }

  public boolean hasLiveFilesIn(String folder) {
    return liveByFolder.counts().containsKey(folder);
  }

  /** Whether some folder lists only files that have been replaced. */
  public boolean hasEmptiedFolder() {
    return byFolder.counts().size() > liveByFolder.counts().size();
  }

  /** The folders of the listed files, live or replaced. */
  public Set<String> foldersWithFiles() {
    return entries.keySet().stream().map(FileLinks::partitionOf).collect(toSet());
  }

  /** The folders that list a link, live or replaced. */
  public Set<String> foldersWithLinks() {
    return entries.keySet().stream()
        .filter(FileLinks::isLink)
        .map(FileLinks::partitionOf)
        .collect(toSet());
  }

  /** The folders of a partitioned mirror that hold live files, by the values in their names. */
  public Map<List<String>, Location> livePartitions(Location root) {
    return liveByFolder.counts().keySet().stream().collect(toMap(FileIndex::valuesIn, root::child));
  }

  private static List<String> valuesIn(String folder) {
    return Stream.of(folder.split("/", -1))
        .map(FolderValues::afterName)
        .map(PartitionPathEncodeUtils::unescapePathName)
        .collect(toList());
  }

  public void addFolder(String folder) {
    folders.add(folder);
  }

  public void add(String path, long size, String addedAt) {
    put(path, new Entry(size, addedAt, null));
  }

  private void put(String path, Entry entry) {
    Entry before = entries.put(path, entry);
    byName.follow(path, before, entry);
    byFolder.follow(path, before, entry);
    liveByFolder.follow(path, before, entry);
    if (before != null && before.replacedAt != null) {
      replacedByTime.merge(before.replacedAt, -1, Integer::sum);
    }
    if (entry.replacedAt != null) {
      replacedByTime.merge(entry.replacedAt, 1, Integer::sum);
    }
  }

  /** How many of the listed files were replaced by this commit or a later one. */
  public long countReplacedFrom(String commitTime) {
    return replacedByTime.tailMap(commitTime).values().stream().mapToLong(count -> count).sum();
  }

  public void replace(String path, String commitTime) {
    Entry entry = entries.get(path);
    if (entry != null) {
      put(path, new Entry(entry.size, entry.addedAt, commitTime));
    }
  }

  /** How many listed files, in any folder, have the same file name as this path. */
  public int countNamesakes(String path) {
    return byName.counts().getOrDefault(TableLayout.nameOf(path), 0);
  }

  /** Counts entries by folder or name, from its first use on, as most first syncs never ask. */
  private final class Tally {
    private final UnaryOperator<String> part;
    private final Predicate<Entry> isCounted;
    private @Nullable Map<String, Integer> counts;

    Tally(UnaryOperator<String> part, Predicate<Entry> isCounted) {
      this.part = part;
      this.isCounted = isCounted;
    }

    Map<String, Integer> counts() {
      if (counts == null) {
        counts = new HashMap<>();
        entries.forEach((path, entry) -> follow(path, null, entry));
      }
      return counts;
    }

    void follow(String path, @Nullable Entry before, Entry now) {
      if (counts != null && isCounted.test(now) != (before != null && isCounted.test(before))) {
        int step = isCounted.test(now) ? 1 : -1;
        counts.merge(part.apply(path), step, (count, by) -> count + by == 0 ? null : count + by);
      }
    }
  }
}
