package org.apache.xtable.engine.format.hudi.target.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.PARTITIONS_KEY;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.ROOT_KEY;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.xtable.engine.format.hudi.table.FileGroup;
import org.apache.xtable.engine.format.hudi.table.HFileInput;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.target.state.FileLinks;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillSorter;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * The records of the metadata table's {@code files} partition: one for each partition, and one that
 * lists the partitions.
 *
 * <p>In an unpartitioned mirror, a file in a subfolder is listed twice. Hudi 1.2 looks only at the
 * root partition, where the name must carry the subfolder. Hudi 0.14 cannot parse such a name, but
 * looks at every partition. Neither sees the entry that is meant for the other. The releases in
 * between can be given neither, and are made to fail where they would find no rows.
 *
 * <p>Only Hudi 1.2 follows a {@linkplain FileLinks link}, so each partition that lists one makes
 * all earlier releases fail.
 */
public final class FileListings implements AutoCloseable {
  public static final String SUBFOLDER_MARKER = "_fg%3D";

  private static final String EXTERNAL_MARKER = "_hudiext";
  private static final String NEVER = "99991231235959999";

  /**
   * An entry of a future instant, which no reader sees. It keeps a partition from being empty, in
   * which case readers would list the real folder and Hudi's cleaner would delete it.
   */
  private static final String PLACEHOLDER = externalName("placeholder.parquet", NEVER);

  private static final String SUBFOLDER_STOP = oldReaderStop("has-subfolders");
  private static final String LINK_STOP = oldReaderStop("links-to-files");

  /** Keeps Hudi from parsing the entry of a link as an absolute URI. */
  private static final String RELATIVE = "./";

  static final String DECOY_LEVEL = "!=" + PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH;

  private static final Pattern NAME =
      Pattern.compile(
          "(?:\\./)?(.*)_(\\d{17})(?:" + SUBFOLDER_MARKER + "[^_]*)?" + EXTERNAL_MARKER,
          Pattern.DOTALL);

  private final MemoryAccount memory;
  private final MirrorConfig config;
  private final NullPartitions nullPartitions;
  private final Set<String> foldersWithFiles = new HashSet<>();
  private final Set<String> stopped = new HashSet<>();
  private final Map<String, Listing> records = new HashMap<>();
  private final MetadataRecords encoder = new MetadataRecords();
  private final SpillSorter<byte[]> entriesByKey;
  private final Set<String> partitions = new HashSet<>();
  private final Map<String, String> escapedSubfolders = new HashMap<>();

  /** One record. Its entries are with those of all others, as there may be millions. */
  private final class Listing {
    private final String key;
    private long entries;
    private long bytes;

    Listing(String key) {
      this.key = key;
    }

    Listing add(String name, long size) {
      byte[] entry = encoder.listedFile(name, size);
      entriesByKey.add(key, entry);
      entries++;
      bytes += entry.length;
      return this;
    }
  }

  public FileListings(MemoryAccount memory, MirrorCommit commit) {
    this.entriesByKey = new SpillSorter<>(memory, Codec.BYTES);
    this.memory = memory;
    this.config = commit.config();
    this.nullPartitions = new NullPartitions(commit);
    records.put(PARTITIONS_KEY, new Listing(PARTITIONS_KEY));
    if (!config.isPartitioned()) {
      record(ROOT_KEY);
    }
  }

  /** The name by which Hudi's {@code ExternalFilePathUtil} finds a file that Hudi did not write. */
  public static String externalName(String name, String commitTime) {
    return name + "_" + commitTime + EXTERNAL_MARKER;
  }

  /**
   * An invisible entry that makes Hudi before 1.2 fail, with this name in the message. They do not
   * know {@link #SUBFOLDER_MARKER}, and take the colon for the end of a URI's scheme.
   */
  private static String oldReaderStop(String reason) {
    return externalName(
        "x/a:b_c/this-mirror-" + reason + "-and-needs-Hudi-1.2.parquet",
        NEVER + SUBFOLDER_MARKER + "x%2Fa:b_c");
  }

  /** The file groups that stand for a file. */
  public static List<FileGroup> groupsOf(String path, MirrorConfig config) {
    if (FileLinks.isLink(path)) {
      return List.of(FileGroup.of(FileLinks.partitionOf(path), FileLinks.uriOf(path)));
    }
    FileGroup inFolder = FileGroup.of(TableLayout.folderOf(path), TableLayout.nameOf(path));
    return config.isPartitioned() || inFolder.folder().isEmpty()
        ? List.of(inFolder)
        : List.of(FileGroup.of("", path), inFolder);
  }

  /** The key under which Hudi 1.2 looks for a file's partition. */
  static String partitionKey(String path, MirrorConfig config) {
    return config.isPartitioned() ? FileLinks.partitionOf(path) : ROOT_KEY;
  }

  public void addFolder(String folder) {
    listingOf(folder);
  }

  private Listing listingOf(String folder) {
    if (config.escapesValues() && !records.containsKey(folder)) {
      addDecoys(folder);
    }
    // Readers take "." for the root only when it stands alone in the list of partitions.
    return addPartition(folder, folder.isEmpty() ? ROOT_KEY : folder);
  }

  /**
   * Works around Hudi's own filter for escaped partition values, which fails on a null and takes
   * the word "default" for one. Hudi leaves the filtering to Spark if the first path under the
   * prefix that it searches has an unexpected depth. So each prefix gets a decoy: an empty
   * partition that sorts first and ends in a slash.
   */
  private void addDecoys(String folder) {
    List<String> levels = Arrays.asList(folder.split("/", -1));
    for (int level = levels.size() - 1; level >= 0; level--) {
      levels.set(level, DECOY_LEVEL);
      String decoy = String.join("/", levels);
      addPartition(decoy + "/", decoy);
    }
  }

  private Listing addPartition(String listedAs, String key) {
    if (partitions.add(listedAs)) {
      requireNonNull(records.get(PARTITIONS_KEY)).add(listedAs, 0L);
    }
    return record(key);
  }

  private Listing record(String key) {
    return records.computeIfAbsent(key, absent -> new Listing(key).add(PLACEHOLDER, 1));
  }

  /**
   * Adds an empty record for each partition folder that holds none of the mirror's files. For an
   * equality filter Hudi opens such a folder directly, and without a record it fails on its files.
   */
  public void coverFoldersIn(Storage storage, Location root, Set<String> listed) {
    List<String> folders = List.of("");
    for (String column : config.partitionColumns()) {
      List<List<FileInfo>> listings =
          Parallel.map(
              folders, folder -> storage.list(folder.isEmpty() ? root : root.child(folder)));
      folders =
          listings.stream()
              .flatMap(List::stream)
              .filter(child -> child.isFolder() && child.location().name().startsWith(column + "="))
              .flatMap(child -> child.location().relativeTo(root).stream())
              .collect(toList());
    }
    folders.stream()
        .filter(folder -> !folder.isEmpty() && !listed.contains(folder))
        .forEach(this::record);
  }

  /** Lists a file. No path may be added twice. */
  public void add(String path, long size, String addedAt) {
    String folder = FileLinks.partitionOf(path);
    Listing files = listingOf(folder);
    if (foldersWithFiles.add(folder)) {
      nullPartitions.twinOf(folder).ifPresent(twin -> addTwin(folder, twin));
    }
    if (FileLinks.isLink(path)) {
      files.add(RELATIVE + nameInSubfolder(FileLinks.uriOf(path), addedAt), size);
      stopOldReaders(folder);
      return;
    }
    files.add(externalName(TableLayout.nameOf(path), addedAt), size);
    if (!config.isPartitioned() && !folder.isEmpty()) {
      // The root stays out of the list of partitions, which keeps Hudi 0.14 from these names.
      record(ROOT_KEY).add(nameInSubfolder(path, addedAt), size);
      stopOldReaders("");
    }
  }

  /** The entry that tells Hudi 1.2 that a path's folders are not part of its partition. */
  private String nameInSubfolder(String path, String addedAt) {
    String escaped =
        escapedSubfolders.computeIfAbsent(
            TableLayout.folderOf(path),
            key -> PartitionPathEncodeUtils.escapePathName(key).replace("_", "%5F"));
    return externalName(path, addedAt + SUBFOLDER_MARKER + escaped);
  }

  private void stopOldReaders(String folder) {
    if (stopped.add(folder)) {
      record(folder.isEmpty() ? ROOT_KEY : folder)
          .add(config.hasLinks() ? LINK_STOP : SUBFOLDER_STOP, 1L);
    }
  }

  private void addTwin(String folder, String twin) {
    Map.Entry<String, Long> empty = NullPartitions.entryOfTwin(folder);
    record(folder).add(NullPartitions.MISSING_FILE, empty.getValue());
    addPartition(twin + "/", twin).add(empty.getKey(), empty.getValue());
  }

  void appendTo(HFileOutput output) throws IOException {
    Iterator<Map.Entry<String, byte[]>> entries = entriesByKey.iterator();
    byte[] end = encoder.listingEnd();
    List<Listing> sorted = new ArrayList<>(records.values());
    sorted.sort(Comparator.comparing(listing -> listing.key, HFileInput.KEY_ORDER));
    for (Listing listing : sorted) {
      byte[] start = encoder.listingStart(listing.key, listing.entries);
      long length = start.length + listing.bytes + end.length;
      if (length > HFileOutput.LONGEST_RECORD) {
        throw memory.tooLarge(false);
      }
      output.append(
          listing.key.getBytes(UTF_8),
          (int) length,
          record -> {
            record.write(start);
            for (long left = listing.entries; left > 0; left--) {
              record.write(entries.next().getValue());
            }
            record.write(end);
          });
    }
  }

  @Override
  public void close() {
    entriesByKey.close();
  }

  /** The key of the smallest record that would list a path. */
  static String keyOf(String path) {
    String folder = FileLinks.partitionOf(path);
    return folder.isEmpty() ? ROOT_KEY : folder;
  }

  /** Passes on the file that an entry of a record stands for, unless it is a made-up one. */
  static void readEntry(String key, String name, BiConsumer<String, String> pathAndTime) {
    Matcher parts = NAME.matcher(name);
    if (parts.matches() && !parts.group(2).equals(NEVER)) {
      pathAndTime.accept(
          key.equals(ROOT_KEY) ? parts.group(1) : key + "/" + parts.group(1), parts.group(2));
    }
  }
}
