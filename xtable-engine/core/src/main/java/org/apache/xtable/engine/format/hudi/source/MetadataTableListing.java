package org.apache.xtable.engine.format.hudi.source;

import static org.apache.xtable.engine.format.hudi.table.TableLayout.PARTITIONS_KEY;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.ROOT_KEY;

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
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.avro.generic.GenericRecord;
import org.apache.xtable.engine.format.hudi.table.AvroFiles;
import org.apache.xtable.engine.format.hudi.table.HFileInput;
import org.apache.xtable.engine.format.hudi.table.LogBlock;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.Timeline;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.SpillList;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/**
 * Finds a source's files in its metadata table. It keeps the changes from that table's logs, and
 * applies them to the base file's records as it streams those.
 */
final class MetadataTableListing {
  /** In place of a size, for a name that an earlier record listed and that is gone. */
  private static final long DELETED = -1;

  private final LoadedTable table;
  private final Location folder;
  private final SliceFile base;

  private static final Codec<Map<String, Long>> SIZES =
      Codec.of(
          (record, sizes) -> {
            record.putLong(sizes.size());
            sizes.forEach((name, size) -> record.putText(name).putLong(size));
          },
          record -> {
            Map<String, Long> sizes = new HashMap<>();
            for (long left = record.number(); left > 0; left--) {
              sizes.put(record.text(), record.number());
            }
            return sizes;
          });

  /** The logs' records: the names that each adds or deletes, with their sizes. */
  private final SpillList<Map<String, Long>> logged;

  /** For each key, the handles of its records there, oldest first. */
  private final Map<String, List<Long>> changes = new HashMap<>();

  /** The keys whose records in the base file no longer count. */
  private final Set<String> deletedKeys = new HashSet<>();

  private MetadataTableListing(LoadedTable table, Location folder, SliceFile base) {
    this.table = table;
    this.folder = folder;

    this.base = base;
    this.logged = new SpillList<>(table.context().memory(), SIZES);
  }

  /**
   * Empty if the table has no metadata table, or one with no base file yet. In the second case no
   * commit is archived, since Hudi archives only commits that the base file covers.
   */
  static Optional<MetadataTableListing> of(LoadedTable table) {
    if (!table.properties().list(TableProperties.INDEXES).contains(TableLayout.FILES)) {
      return Optional.empty();
    }
    Storage storage = table.storage();
    Location root = table.metadataFolder().child(TableLayout.METADATA_TABLE);
    Location metadata = root.child(TableLayout.METADATA_FOLDER);
    TableProperties properties = TableProperties.read(storage, metadata).orElse(null);
    if (properties == null) {
      return Optional.empty();
    }
    // The timeline is listed before the files, so that no file of a completed instant is missed.
    Timeline timeline = new Timeline(storage.list(properties.timelineFolder(metadata)));
    Map<String, String> completionTimes = new HashMap<>();
    timeline.commits().forEach(file -> completionTimes.put(file.time(), file.completionTime()));
    Location folder = root.child(TableLayout.FILES);
    List<SliceFile> files = SliceFile.allOf("", storage.list(folder));
    List<SliceFile> bases = new ArrayList<>(files);
    bases.removeIf(file -> file.isLog() || timeline.isPending(file.time()));
    bases.removeIf(
        it -> !completionTimes.containsKey(it.time()) && !timeline.isBeforeStart(it.time()));
    SliceFile base = bases.stream().reduce(SliceFile::orNewer).orElse(null);
    if (base == null) {
      return Optional.empty();
    }
    // A compaction's base file covers the logs that were complete when it was requested.
    Map<String, String> loggedAt = properties.hasCompletionTimes() ? completionTimes : Map.of();
    files.removeIf(file -> !file.isLog());
    files.removeIf(log -> loggedAt.getOrDefault(log.time(), log.time()).compareTo(base.time()) < 0);
    files.sort(Comparator.comparing(SliceFile::time).thenComparingInt(SliceFile::logNumber));
    MetadataTableListing listing = new MetadataTableListing(table, folder, base);
    listing.readLogs(
        files, time -> completionTimes.containsKey(time) && !table.timeline().isPending(time));
    return Optional.of(listing);
  }

  private void readLogs(List<SliceFile> logs, Predicate<String> isCommitted) {
    Function<SliceFile, List<LogBlock>> read =
        log -> LogBlock.read(table.storage(), log.location(folder), log.size(), true);
    long bytes = logs.stream().mapToLong(SliceFile::size).sum();
    List<List<LogBlock>> blocks =
        table.storage().memory().whileUsing(bytes, () -> Parallel.map(logs, read));
    List<LogBlock> standing = new ArrayList<>();
    for (List<LogBlock> log : blocks) {
      for (LogBlock block : log) {
        if (block.rolledBack().isPresent()) {
          standing.removeIf(earlier -> earlier.writtenAt().equals(block.rolledBack()));
        } else if (block.writtenAt().filter(isCommitted).isPresent() && !block.repeatsOthers()) {
          standing.add(block);
        }
      }
    }
    // An active commit of a copy-on-write table lists only its own files, which no caller wants.
    Set<String> active = new HashSet<>();
    if (!table.properties().isMergeOnRead()) {
      table.timeline().commits().forEach(commit -> active.add(commit.time()));
      active.removeIf(table.timeline()::isBeforeStart);
    }
    standing.removeIf(block -> !block.deletes() && active.contains(block.writtenAt().orElse("")));
    for (LogBlock block : standing) {
      List<String> keys = block.deletedKeys();
      keys.forEach(changes::remove);
      deletedKeys.addAll(keys);
      block
          .records()
          .ifPresent(file -> file.forEach(key -> true, file.recordParser(), this::apply));
    }
  }

  private void apply(String key, GenericRecord record) {
    changes.computeIfAbsent(key, absent -> new ArrayList<>()).add(logged.add(sizesIn(record)));
  }

  private static Map<String, Long> sizesIn(GenericRecord record) {
    Map<String, Long> sizes = new HashMap<>();
    for (Map.Entry<?, ?> file : AvroFiles.map(record, "filesystemMetadata").entrySet()) {
      GenericRecord info = (GenericRecord) file.getValue();
      boolean isDeleted = (Boolean) info.get("isDeleted");
      sizes.put(file.getKey().toString(), isDeleted ? DELETED : (Long) info.get("size"));
    }
    return sizes;
  }

  void forEachFolder(@Nullable Set<String> only, Consumer<List<SliceFile>> action) {
    Location location = base.location(folder);
    HFileInput.open(table.storage(), location, base.size(), file -> scan(file, only, action));
  }

  private void scan(HFileInput file, @Nullable Set<String> only, Consumer<List<SliceFile>> action) {
    HFileInput.Parser<GenericRecord> parser = file.recordParser();
    Map<String, Long> listed = new HashMap<>();
    file.forEachOf(Set.of(PARTITIONS_KEY), parser, (key, names) -> listed.putAll(sizesIn(names)));
    Set<String> unread = new HashSet<>(merged(PARTITIONS_KEY, listed).keySet());
    unread.add(ROOT_KEY);
    BiConsumer<String, GenericRecord> visit =
        (key, record) -> {
          unread.remove(key);
          action.accept(files(key, sizesIn(record)));
        };
    if (only == null) {
      file.forEach(unread::contains, parser, visit);
    } else {
      unread.removeIf(key -> !only.contains(folderOf(key)));
      file.forEachOf(Set.copyOf(unread), parser, visit);
    }
    // These partitions are only in the logs.
    unread.forEach(key -> action.accept(files(key, Map.of())));
  }

  private Map<String, Long> merged(String key, Map<String, Long> inBase) {
    table.context().memory().keepFiles(MetadataTableListing.class, inBase.size());
    Map<String, Long> sizes = new HashMap<>(deletedKeys.contains(key) ? Map.of() : inBase);
    changes.getOrDefault(key, List.of()).forEach(handle -> sizes.putAll(logged.get(handle)));
    sizes.values().removeIf(size -> size == DELETED);
    return sizes;
  }

  /** The metadata table has no file times, so the time of its own base file stands in. */
  private List<SliceFile> files(String key, Map<String, Long> inBase) {
    List<SliceFile> files = new ArrayList<>();
    long time = base.modificationTime();
    for (Map.Entry<String, Long> file : merged(key, inBase).entrySet()) {
      SliceFile.of(folderOf(key), file.getKey(), file.getValue(), time).ifPresent(files::add);
    }
    return files;
  }

  private static String folderOf(String key) {
    return key.equals(ROOT_KEY) ? "" : key;
  }
}
