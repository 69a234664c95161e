package org.apache.xtable.engine.format.hudi.target.index;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.FILES;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.STATISTICS;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.format.hudi.table.CommitEncoding;
import org.apache.xtable.engine.format.hudi.table.CommitFile;
import org.apache.xtable.engine.format.hudi.table.HFileInput;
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
import org.apache.xtable.engine.format.hudi.target.state.WrittenSizes.Group;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * The table inside a mirror from which Hudi's readers learn its files and their statistics, as of
 * one commit. Each of its two partitions has a base file, and a log for each later commit.
 */
public final class MetadataTable {
  private static final String ROOT = TableLayout.METADATA_TABLE + "/";
  private static final String TIMELINE = ROOT + TableLayout.METADATA_FOLDER;
  private static final String PROPERTIES = TIMELINE + "/" + TableProperties.FILE_NAME;
  private static final Map<String, String> FILE_IDS =
      Map.of(FILES, "files-0000-0", STATISTICS, "col-stats-0000-0");
  private static final Pattern SLICE_TIME = Pattern.compile("_(\\d+)\\.(?:hfile|log)");
  private static final int TIME_OF_DAY_START = 8;

  private final MirrorFolder folder;
  private final Storage storage;
  private final MirrorCommit commit;
  private final MirrorConfig config;

  public MetadataTable(MirrorFolder folder, MirrorCommit commit) {
    this.folder = folder;
    this.storage = folder.storage();
    this.commit = commit;
    this.config = commit.config();
  }

  public void create(CommitFiles files) throws IOException {
    files.add(PROPERTIES, config.metadataTableProperties()::writeTo);
    Content marker = partitionMarker(baseTime(commit.time()), 1);
    for (String partition : FILE_IDS.keySet()) {
      files.add(ROOT + partition + "/" + TableLayout.PARTITION_MARKER, marker);
    }
  }

  public static Content partitionMarker(String time, int depth) {
    return Content.of("commitTime=" + time + "\npartitionDepth=" + depth + "\n");
  }

  public boolean hasProperties() {
    try {
      return TableProperties.readFile(storage, folder.location().child(PROPERTIES))
          .equals(Optional.of(config.metadataTableProperties()));
    } catch (MalformedException cut) {
      return false;
    }
  }

  /**
   * Writes the commit's base files or logs. Readers may see them before the commit, which is safe:
   * each listed name carries its commit's time, and no name that a retained version needs is
   * dropped.
   */
  public void write(FileListings listings, StatisticsRecords statistics, CommitFiles files)
      throws IOException {
    Content names = HFileOutput.of(listings::appendTo);
    Content ranges = HFileOutput.of(output -> statistics.appendTo(output, commit));
    String time = commit.time();
    String schema = MetadataRecords.SCHEMA_TEXT;
    if (commit.writesBase()) {
      files.add(basePath(FILES), names);
      files.add(basePath(STATISTICS), ranges);
      files.add(
          TIMELINE + "/" + config.instantFile(baseTime(time), TimelineFile.COMMIT),
          instant("COMPACT", Map.of(CommitFile.SCHEMA_KEY, schema)));
      return;
    }
    int number = commit.logNumber();
    files.add(logPath(FILES, number, time), LogBlock.holding(names, time, schema));
    if (!statistics.isEmpty()) {
      files.add(logPath(STATISTICS, number, time), LogBlock.holding(ranges, time, schema));
    }
    files.add(
        TIMELINE + "/" + config.instantFile(time, TimelineFile.DELTA_COMMIT),
        instant("UPSERT_PREPPED", Map.of()));
  }

  private Content instant(String operation, Map<String, String> extra) {
    return new CommitEncoding(operation, extra).content(config.hasCompletionTimes());
  }

  /** Streams the base file, which may be larger than the heap, and then each log. */
  void readStatistics(Consumer<HFileInput> action) {
    List<Location> files = statisticsFiles();
    HFileInput.open(storage, files.get(0), storage.require(files.get(0)).size(), action);
    for (Location log : files.subList(1, files.size())) {
      action.accept(new HFileInput(log, readLog(storage, log)));
    }
  }

  /** The base file, and the logs of those commits whose files had bounds. */
  List<Location> statisticsFiles() {
    List<Location> files = sliceFiles(STATISTICS);
    Set<Location> stored =
        list(ROOT + STATISTICS).stream().map(FileInfo::location).collect(toSet());
    files.subList(1, files.size()).retainAll(stored);
    return files;
  }

  /** The HFile in a log's one block. */
  static byte[] readLog(Storage storage, Location file) {
    try (InputStream input = storage.open(file)) {
      return MalformedException.parsing(file, () -> LogBlock.readFirstContent(input));
    } catch (IOException e) {
      throw new StorageException("read", file, e);
    }
  }

  /** The base file and the logs that readers of the commit need. */
  List<Location> sliceFiles(String partition) {
    List<Location> files = new ArrayList<>(List.of(folder.location().child(basePath(partition))));
    for (TimelineFile retained : folder.retainedCommits(commit)) {
      if (retained.time().compareTo(commit.compaction().time()) > 0) {
        files.add(folder.location().child(logPath(partition, files.size(), retained.time())));
      }
    }
    return files;
  }

  /** Each describes a difference between this table's files and the sizes that were recorded. */
  public List<Supplier<Optional<String>>> checksAgainst(WrittenSizes sizes) {
    return List.of(
        () -> sizes.faultIn(Group.FILE_LISTS, sliceBytes(FILES), folder),
        () -> sizes.faultIn(Group.STATISTICS, sliceBytes(STATISTICS), folder),
        () -> sizes.faultIn(Group.METADATA_TIMELINE, instantBytes(), folder));
  }

  private long sliceBytes(String partition) {
    Set<Location> needed = Set.copyOf(sliceFiles(partition));
    return list(ROOT + partition).stream()
        .filter(file -> needed.contains(file.location()))
        .mapToLong(FileInfo::size)
        .sum();
  }

  private long instantBytes() {
    return timeline().files().stream()
        .filter(file -> file.time().compareTo(commit.compaction().time()) >= 0)
        .filter(file -> file.time().compareTo(baseTime(commit.time())) <= 0)
        .mapToLong(file -> file.file().size())
        .sum();
  }

  private Timeline timeline() {
    String subfolder = config.hasCompletionTimes() ? "/" + MirrorListing.TIMELINE_FOLDER : "";
    return new Timeline(list(TIMELINE + subfolder));
  }

  private List<FileInfo> list(String path) {
    return storage.list(folder.location().child(path));
  }

  /** The times of the mirror's commits that have written to this table. */
  public Set<String> commitTimes() {
    return timeline().writeTimes().stream()
        .map(time -> time.substring(0, Math.min(time.length(), MirrorListing.INSTANT_LENGTH)))
        .collect(toCollection(HashSet::new));
  }

  /** Deletes what is older than the previous compaction, and any index of another writer. */
  public void deleteOutdated() {
    String time = commit.compaction().previousTime();
    for (FileInfo partition : list(TableLayout.METADATA_TABLE)) {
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
    MirrorListing listing = new MirrorListing(storage, folder.location().child(TIMELINE));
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

  private String basePath(String partition) {
    String time = baseTime(commit.compaction().time());
    return ROOT + partition + "/" + FILE_IDS.get(partition) + "_0-0-0_" + time + ".hfile";
  }

  private String logPath(String partition, int number, String time) {
    String instant = config.hasCompletionTimes() ? time : baseTime(commit.compaction().time());
    String name = "." + FILE_IDS.get(partition) + "_" + instant + ".log." + number;
    // The time of day keeps the name apart from that of a log whose commit someone has deleted.
    return ROOT + partition + "/" + name + "_0-0-" + time.substring(TIME_OF_DAY_START);
  }
}
