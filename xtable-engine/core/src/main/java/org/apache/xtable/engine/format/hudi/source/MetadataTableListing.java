package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.xtable.engine.format.hudi.table.LogBlock;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.Timeline;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * A source's files, as its metadata table lists them. The logs' changes are kept in memory, and the
 * base file's records are streamed past them.
 */
final class MetadataTableListing implements ArchivedFiles.Listing {
  private final LoadedTable table;
  private final Location folder;
  private final Storage storage;
  private final SliceFile base;

  /** By key, what the logs add and delete. */
  private final Map<String, Map<String, Long>> changes = new HashMap<>();

  /** The keys whose records in the base file no longer count. */
  private final Set<String> deletedKeys = new HashSet<>();

  private long changedNames;

  private MetadataTableListing(LoadedTable table, Location folder, SliceFile base) {
    this.table = table;
    this.folder = folder;
    this.storage = table.context().storage();
    this.base = base;
  }

  /**
   * Empty if the table has no metadata table, or one with no base file yet. Hudi archives no commit
   * that the base file lacks.
   */
  static Optional<ArchivedFiles.Listing> of(LoadedTable table) {
    if (!table.properties().list(TableProperties.INDEXES).contains(TableLayout.FILES)) {
      return Optional.empty();
    }
    Storage storage = table.context().storage();
    Location root = LoadedTable.metadataFolder(table.context()).child(TableLayout.METADATA_TABLE);
    Location metadata = root.child(TableLayout.METADATA_FOLDER);
    TableProperties properties = TableProperties.read(storage, metadata).orElse(null);
    if (properties == null) {
      return Optional.empty();
    }
    // The timeline comes first, so that each instant which it shows complete has all of its files.
    Timeline timeline = new Timeline(storage.list(properties.timelineFolder(metadata)));
    Map<String, String> completionTimes = new HashMap<>();
    timeline
        .commits()
        .forEach(commit -> completionTimes.put(commit.time(), commit.completionTime()));
    Location folder = root.child(TableLayout.FILES);
    List<SliceFile> files = SliceFile.allOf("", storage.list(folder));
    SliceFile base =
        files.stream()
            .filter(file -> !file.isLog() && !timeline.isPending(file.time()))
            .filter(
                file ->
                    completionTimes.containsKey(file.time()) || timeline.isBeforeStart(file.time()))
            .reduce(SliceFile::orNewer)
            .orElse(null);
    if (base == null) {
      return Optional.empty();
    }
    // A compaction takes in the logs that were complete when it was requested.
    Map<String, String> loggedAt = properties.hasCompletionTimes() ? completionTimes : Map.of();
    MetadataTableListing listing = new MetadataTableListing(table, folder, base);
    listing.readLogs(
        files.stream()
            .filter(SliceFile::isLog)
            .filter(
                log -> loggedAt.getOrDefault(log.time(), log.time()).compareTo(base.time()) >= 0)
            .sorted(Comparator.comparing(SliceFile::time).thenComparingInt(SliceFile::logNumber))
            .collect(toList()),
        time -> completionTimes.containsKey(time) && !table.timeline().isPending(time));
    return Optional.of(listing);
  }

  private void readLogs(List<SliceFile> logs, Predicate<String> isCommitted) {
    List<List<LogBlock>> contents =
        storage
            .memory()
            .whileUsing(
                logs.stream().mapToLong(SliceFile::size).sum(),
                () ->
                    Parallel.map(
                        logs,
                        log -> LogBlock.readWhole(storage, log.location(folder), log.size())));
    List<Map.Entry<Location, LogBlock>> standing = new ArrayList<>();
    for (int i = 0; i < logs.size(); i++) {
      for (LogBlock block : contents.get(i)) {
        if (block.rolledBack().isPresent()) {
          standing.removeIf(earlier -> earlier.getValue().writtenAt().equals(block.rolledBack()));
        } else if (block.writtenAt().filter(isCommitted).isPresent() && !block.repeatsOthers()) {
          standing.add(Map.entry(logs.get(i).location(folder), block));
        }
      }
    }
    standing.forEach(entry -> apply(entry.getKey(), entry.getValue()));
  }

  private void apply(Location log, LogBlock block) {
    if (block.deletesKeys()) {
      List<String> keys = ListingRecords.deletedKeys(log, block);
      keys.forEach(changes::remove);
      deletedKeys.addAll(keys);
      return;
    }
    ListingRecords.ofBlock(log, block)
        .forEach(
            (key, sizes) -> {
              changes.computeIfAbsent(key, absent -> new HashMap<>()).putAll(sizes);
              changedNames += sizes.size();
              table.context().memory().keepFiles(MetadataTableListing.class, changedNames);
            });
  }

  @Override
  public void forEachFolder(Consumer<List<SliceFile>> action) {
    read(key -> true, ListingRecords::forEach, action);
  }

  @Override
  public void forEachOf(Set<String> folders, Consumer<List<SliceFile>> action) {
    Set<String> keys =
        folders.stream().map(name -> name.isEmpty() ? TableLayout.ROOT_KEY : name).collect(toSet());
    read(keys::contains, (records, each) -> records.forEachOf(keys, each), action);
  }

  private void read(
      Predicate<String> isWanted,
      BiConsumer<ListingRecords, BiConsumer<String, Map<String, Long>>> scan,
      Consumer<List<SliceFile>> action) {
    Location file = base.location(folder);
    try (FSDataInputStream input = storage.open(file)) {
      ListingRecords records = ListingRecords.ofBaseFile(file, input, base.size());
      Set<String> unread = partitionKeys(records);
      unread.removeIf(isWanted.negate());
      scan.accept(
          records,
          (key, sizes) -> {
            if (unread.remove(key)) {
              action.accept(files(key, sizes));
            }
          });
      unread.forEach(key -> action.accept(files(key, Map.of())));
    } catch (IOException e) {
      throw new StorageException("read", file, e);
    }
  }

  private Set<String> partitionKeys(ListingRecords records) {
    Map<String, Long> inBase = new HashMap<>();
    records.forEachOf(Set.of(TableLayout.PARTITIONS_KEY), (key, names) -> inBase.putAll(names));
    Set<String> keys = new HashSet<>(merged(TableLayout.PARTITIONS_KEY, inBase).keySet());
    keys.add(TableLayout.ROOT_KEY);
    return keys;
  }

  private Map<String, Long> merged(String key, Map<String, Long> inBase) {
    table.context().memory().keepFiles(MetadataTableListing.class, changedNames + inBase.size());
    Map<String, Long> sizes = new HashMap<>(deletedKeys.contains(key) ? Map.of() : inBase);
    sizes.putAll(changes.getOrDefault(key, Map.of()));
    sizes.values().removeIf(size -> size == ListingRecords.DELETED);
    return sizes;
  }

  /** The metadata table has no file times, so the time of its own base file stands in. */
  private List<SliceFile> files(String key, Map<String, Long> inBase) {
    String partition = key.equals(TableLayout.ROOT_KEY) ? "" : key;
    return merged(key, inBase).entrySet().stream()
        .flatMap(
            file ->
                SliceFile.of(partition, file.getKey(), file.getValue(), base.modificationTime())
                    .stream())
        .collect(toList());
  }
}
