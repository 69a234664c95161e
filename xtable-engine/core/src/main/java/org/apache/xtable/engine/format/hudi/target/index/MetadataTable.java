package org.apache.xtable.engine.format.hudi.target.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.FILES;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.PARTITION_MARKER;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.STATISTICS;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.HFiles;
import org.apache.xtable.engine.format.hudi.table.LogBlock;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.Timeline;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.format.hudi.target.state.CommitFiles;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.format.hudi.target.state.MirrorListing;
import org.apache.xtable.engine.format.hudi.target.state.WrittenSizes;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;

/** The table inside a mirror from which Hudi's readers learn its files and their statistics. */
public final class MetadataTable {
  private static final String ROOT = TableLayout.METADATA_TABLE + "/";
  private static final String TIMELINE = ROOT + TableLayout.METADATA_FOLDER + "/";
  private static final Map<String, String> FILE_IDS =
      Map.of(FILES, "files-0000-0", STATISTICS, "col-stats-0000-0");
  private static final Pattern SLICE_TIME = Pattern.compile("_(\\d+)\\.(?:hfile|log)");
  private static final int TIME_OF_DAY_START = 8;

  private final MirrorConfig config;

  public MetadataTable(MirrorConfig config) {
    this.config = config;
  }

  public void create(String time, CommitFiles entries) throws IOException {
    entries.add(TIMELINE + TableProperties.FILE_NAME, config.metadataTableProperties()::writeTo);
    for (String partition : FILE_IDS.keySet()) {
      entries.add(ROOT + partition + "/" + PARTITION_MARKER, partitionMarker(baseTime(time), 1));
    }
  }

  public static Content partitionMarker(String time, int depth) {
    return Content.of("commitTime=" + time + "\npartitionDepth=" + depth + "\n");
  }

  public boolean hasProperties(MirrorFolder folder) {
    try {
      return TableProperties.readFile(
              folder.storage(), folder.location().child(TIMELINE + TableProperties.FILE_NAME))
          .equals(Optional.of(config.metadataTableProperties()));
    } catch (MalformedException cut) {
      return false;
    }
  }

  /**
   * Writes a commit's base files or logs. They may show before the commit does, since each listed
   * name carries its instant and nothing that a retained version needs is dropped.
   */
  public void write(
      MirrorCommit commit, FileListings listings, StatisticsRecords statistics, CommitFiles entries)
      throws IOException {
    Content files = HFileOutput.of(output -> append(listings, output));
    Content ranges = HFileOutput.of(statistics::appendTo);

    String time = commit.time();
    if (commit.writesBase()) {
      entries.add(basePath(FILES, time), files);
      entries.add(basePath(STATISTICS, time), ranges);
      entries.add(
          TIMELINE + config.instantFile(baseTime(time), TimelineFile.COMMIT),
          instant("COMPACT", Map.of(CommitMetadata.SCHEMA_KEY, MetadataRecords.SCHEMA_TEXT)));
      return;
    }
    String base = commit.compaction().time();
    entries.add(
        logPath(FILES, base, commit.logNumber(), time),
        LogBlock.holding(files, time, MetadataRecords.SCHEMA_TEXT));
    if (!statistics.isEmpty()) {
      entries.add(
          logPath(STATISTICS, base, commit.logNumber(), time),
          LogBlock.holding(ranges, time, MetadataRecords.SCHEMA_TEXT));
    }
    entries.add(
        TIMELINE + config.instantFile(time, TimelineFile.DELTA_COMMIT),
        instant("UPSERT_PREPPED", Map.of()));
  }

  private Content instant(String operation, Map<String, String> extra) {
    return CommitMetadata.encode(
        config.hasCompletionTimes(), operation, extra, Map.of(), List.of());
  }

  private static void append(FileListings listings, HFileOutput output) throws IOException {
    MetadataRecords records = new MetadataRecords();
    SortedMap<String, List<Map.Entry<String, Long>>> sorted = new TreeMap<>(HFiles.KEY_ORDER);
    sorted.putAll(listings.records());
    for (Map.Entry<String, List<Map.Entry<String, Long>>> listing : sorted.entrySet()) {
      output.append(
          listing.getKey().getBytes(UTF_8), records.listing(listing.getKey(), listing.getValue()));
    }
  }

  /** Streams the listings of the head's base, then those of each log up to the head. */
  void readListings(
      MirrorFolder folder,
      MirrorCommit head,
      List<TimelineFile> commits,
      BiConsumer<String, Map<String, Long>> action) {
    read(
        FILES,
        folder,
        head,
        commits,
        record ->
            action.accept(
                record.getKey().getContentInString(),
                MalformedException.parsing(
                    null,
                    () ->
                        MetadataRecords.readListing(
                            record.getBytes(), record.getValueOffset(), record.getValueLength()))));
  }

  /** Streams one partition's records, oldest first. A commit may have no log of statistics. */
  void read(
      String partition,
      MirrorFolder folder,
      MirrorCommit head,
      List<TimelineFile> commits,
      HFiles.Visitor action) {
    List<Location> files = sliceFiles(partition, folder, head, commits);
    if (partition.equals(STATISTICS)) {
      readStatistics(folder.storage(), files, action);
      return;
    }
    List<byte[]> contents = Parallel.map(files, file -> readHFile(folder.storage(), file));
    for (int i = 0; i < files.size(); i++) {
      HFiles.read(files.get(i), contents.get(i), action);
    }
  }

  /** With a record for each file and column, they can be larger than the heap. */
  private static void readStatistics(Storage storage, List<Location> files, HFiles.Visitor action) {
    Location base = files.get(0);
    long size = storage.require(base).size();
    HFiles.read(base, HFiles.seekable(storage.open(base)), size, action);
    for (Location log : files.subList(1, files.size())) {
      // A commit whose files have no bounds writes no log here.
      storage
          .find(log)
          .ifPresent(
              found ->
                  HFiles.read(
                      log,
                      storage.memory().whileUsing(2 * found.size(), () -> readHFile(storage, log)),
                      action));
    }
  }

  private List<Location> sliceFiles(
      String partition, MirrorFolder folder, MirrorCommit head, List<TimelineFile> commits) {
    String base = head.compaction().time();
    List<Location> files =
        new ArrayList<>(List.of(folder.location().child(basePath(partition, base))));
    for (TimelineFile commit : commits) {
      if (commit.time().compareTo(base) > 0) {
        files.add(folder.location().child(logPath(partition, base, files.size(), commit.time())));
      }
    }
    return files;
  }

  /** Describes a difference between this table's files and the sizes that the head recorded. */
  public Optional<String> faultIn(WrittenSizes sizes, MirrorFolder folder, MirrorCommit head) {
    return sizes
        .faultIn(WrittenSizes.Group.FILE_LISTS, sliceBytes(FILES, folder, head), folder)
        .or(
            () ->
                sizes.faultIn(
                    WrittenSizes.Group.STATISTICS, sliceBytes(STATISTICS, folder, head), folder))
        .or(
            () ->
                sizes.faultIn(
                    WrittenSizes.Group.METADATA_TIMELINE, instantBytes(folder, head), folder));
  }

  /** The stored size of the base file and the logs that readers of the head need. */
  private long sliceBytes(String partition, MirrorFolder folder, MirrorCommit head) {
    Set<Location> needed =
        Set.copyOf(sliceFiles(partition, folder, head, folder.retainedCommits(head)));
    return folder.storage().list(folder.location().child(ROOT + partition)).stream()
        .filter(file -> needed.contains(file.location()))
        .mapToLong(FileInfo::size)
        .sum();
  }

  /** What storage has of the instants from the head's base on. */
  private long instantBytes(MirrorFolder folder, MirrorCommit head) {
    return timeline(folder).files().stream()
        .filter(file -> file.time().compareTo(head.compaction().time()) >= 0)
        .filter(file -> file.time().compareTo(baseTime(head.time())) <= 0)
        .mapToLong(file -> file.file().size())
        .sum();
  }

  private Timeline timeline(MirrorFolder folder) {
    Location root = folder.location().child(ROOT + TableLayout.METADATA_FOLDER);
    return new Timeline(
        folder
            .storage()
            .list(config.hasCompletionTimes() ? root.child(MirrorListing.TIMELINE_FOLDER) : root));
  }

  /** A base file, or the one block of a log. */
  private static byte[] readHFile(Storage storage, Location file) {
    if (file.name().endsWith(".hfile")) {
      return storage.readAll(file);
    }
    try (InputStream input = storage.open(file)) {
      return MalformedException.parsing(file, () -> LogBlock.readFirstContent(input));
    } catch (IOException e) {
      throw new StorageException("read", file, e);
    }
  }

  /** The times of the mirror's commits that have written to this table. */
  public Set<String> commitTimes(MirrorFolder folder) {
    return timeline(folder).writeTimes().stream()
        .map(time -> time.substring(0, Math.min(time.length(), MirrorListing.INSTANT_LENGTH)))
        .collect(toCollection(HashSet::new));
  }

  /** Deletes older slices and instants, and any index that another writer has added. */
  public void deleteBefore(String time, MirrorFolder folder) {
    Storage storage = folder.storage();
    for (FileInfo partition : storage.list(folder.location().child(TableLayout.METADATA_TABLE))) {
      String name = partition.location().name();
      if (FILE_IDS.containsKey(name)) {
        List<FileInfo> slices = storage.list(partition.location());
        storage.deleteLeftovers(slices);
        Parallel.forEach(
            slices,
            file -> {
              Matcher slice = SLICE_TIME.matcher(file.location().name());
              if (slice.find() && slice.group(1).compareTo(time) < 0) {
                storage.delete(file.location());
              }
            });
      } else if (!name.equals(TableLayout.METADATA_FOLDER)) {
        storage.deleteTree(partition.location());
      }
    }
    Location timeline = folder.location().child(ROOT + TableLayout.METADATA_FOLDER);
    MirrorListing listing = new MirrorListing(storage, timeline);
    storage.deleteLeftovers(listing.allFiles());
    listing.timeline().files().stream()
        .filter(file -> file.time().compareTo(time) < 0)
        .forEach(file -> storage.delete(file.file().location()));
  }

  /**
   * At table version 6 a compaction's instant takes three more digits, as Hudi's own do. Without
   * them, Hudi 1.x would match logs with base files by modification times.
   */
  private String baseTime(String time) {
    return config.hasCompletionTimes() ? time : time + "001";
  }

  private String basePath(String partition, String time) {
    return ROOT + partition + "/" + FILE_IDS.get(partition) + "_0-0-0_" + baseTime(time) + ".hfile";
  }

  private String logPath(String partition, String base, int number, String time) {
    String instant = config.hasCompletionTimes() ? time : baseTime(base);
    // The token keeps the name apart from that of a log whose commit someone has deleted.
    String token = "0-0-" + time.substring(TIME_OF_DAY_START);
    return String.format(
        Locale.ROOT,
        "%s%s/.%s_%s.log.%d_%s",
        ROOT,
        partition,
        FILE_IDS.get(partition),
        instant,
        number,
        token);
  }
}
