package org.apache.xtable.engine.format.hudi.target.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.PARTITIONS_KEY;
import static org.apache.xtable.engine.format.hudi.table.TableLayout.ROOT_KEY;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.xtable.engine.format.hudi.table.FileGroup;
import org.apache.xtable.engine.format.hudi.table.HFileInput;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.target.state.FileLinks;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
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
public final class FileListings {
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

  private final MirrorConfig config;
  private final NullPartitions nullPartitions;
  private final Set<String> foldersWithFiles = new HashSet<>();
  private final Set<String> stopped = new HashSet<>();
  private final Map<String, List<Map.Entry<String, Long>>> records = new HashMap<>();
  private final Set<String> partitions = new HashSet<>();
  private final Map<String, String> escapedSubfolders = new HashMap<>();

  public FileListings(MirrorCommit commit) {
    this.config = commit.config();
    this.nullPartitions = new NullPartitions(commit);
    records.put(PARTITIONS_KEY, new ArrayList<>());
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

  public List<Map.Entry<String, Long>> addFolder(String folder) {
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

  private List<Map.Entry<String, Long>> addPartition(String listedAs, String key) {
    if (partitions.add(listedAs)) {
      requireNonNull(records.get(PARTITIONS_KEY)).add(Map.entry(listedAs, 0L));
    }
    return record(key);
  }

  private List<Map.Entry<String, Long>> record(String key) {
    return records.computeIfAbsent(
        key, absent -> new ArrayList<>(List.of(Map.entry(PLACEHOLDER, 1L))));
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
    List<Map.Entry<String, Long>> files = addFolder(folder);
    if (foldersWithFiles.add(folder)) {
      nullPartitions.twinOf(folder).ifPresent(twin -> addTwin(folder, twin));
    }
    if (FileLinks.isLink(path)) {
      files.add(Map.entry(RELATIVE + nameInSubfolder(FileLinks.uriOf(path), addedAt), size));
      stopOldReaders(folder);
      return;
    }
    files.add(Map.entry(externalName(TableLayout.nameOf(path), addedAt), size));
    if (!config.isPartitioned() && !folder.isEmpty()) {
      // The root stays out of the list of partitions, which keeps Hudi 0.14 from these names.
      record(ROOT_KEY).add(Map.entry(nameInSubfolder(path, addedAt), size));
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
          .add(Map.entry(config.hasLinks() ? LINK_STOP : SUBFOLDER_STOP, 1L));
    }
  }

  private void addTwin(String folder, String twin) {
    Map.Entry<String, Long> empty = NullPartitions.entryOfTwin(folder);
    record(folder).add(Map.entry(NullPartitions.MISSING_FILE, empty.getValue()));
    addPartition(twin + "/", twin).add(empty);
  }

  void appendTo(HFileOutput output) throws IOException {
    MetadataRecords encoder = new MetadataRecords();
    for (String key : records.keySet().stream().sorted(HFileInput.KEY_ORDER).collect(toList())) {
      output.append(key.getBytes(UTF_8), encoder.listing(key, record(key)));
    }
  }

  static void readInto(FileIndex index, MirrorConfig config, String key, Map<String, Long> files) {
    if (config.isPartitioned() && key.equals(PARTITIONS_KEY)) {
      files.keySet().stream()
          .filter(folder -> !folder.contains(DECOY_LEVEL))
          .forEach(index::addFolder);
      return;
    }
    if (!config.isPartitioned() && !key.equals(ROOT_KEY)) {
      return;
    }
    String prefix = config.isPartitioned() ? key + "/" : "";
    Map<String, String> sharedTimes = new HashMap<>();
    files.forEach(
        (name, size) -> {
          Matcher parts = NAME.matcher(name);
          if (parts.matches() && !parts.group(2).equals(NEVER)) {
            String addedAt = sharedTimes.computeIfAbsent(parts.group(2), time -> time);
            index.add(prefix + parts.group(1), size, addedAt);
          }
        });
  }
}
