package org.apache.xtable.engine.format.hudi;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.io.FileNotFoundException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.FileInfo;
import org.apache.xtable.engine.storage.Parallel;
import org.apache.xtable.engine.storage.StorageException;

/**
 * Finds a version's base files. Active commits name their own files, so that nothing a failed task
 * left behind can show. The folders supply the files of archived commits.
 */
final class LiveFiles {
  private static final int FOLDERS_AT_ONCE = 32;

  /** About this many file groups without their files take the memory of one bare path. */
  private static final int GROUPS_PER_PATH = 2;

  private static final Set<String> NOT_PARTITIONS =
      Set.of(TableProperties.METADATA_FOLDER, "_delta_log", "_iceberg");

  private final HudiVersion version;
  private final SourceTable table;
  private final PendingLogs pendingLogs;
  private final Map<FileGroup, SliceFile> active = new HashMap<>();
  private final Set<FileGroup> replaced = new HashSet<>();

  LiveFiles(HudiVersion version) {
    this.version = version;
    this.table = version.table();
    this.pendingLogs = new PendingLogs(version);
    table.readAhead(version.commitsByTime().values());
    for (TimelineFile commit : version.commitsByTime().values()) {
      CommitMetadata metadata = table.metadata(commit);
      replaced.addAll(metadata.replaced());
      if (!table.timeline().isBeforeStart(commit.time())) {
        active.putAll(metadata.baseFiles());
      }
      metadata.replaced().forEach(active::remove);
      table.context().memory().requireRoomFor(active.size() + replaced.size() / GROUPS_PER_PATH);
    }
    active.keySet().removeAll(replaced);
  }

  void forEach(Consumer<SliceFile> action) {
    if (version.commitsByTime().isEmpty()) {
      return;
    }
    visitFolders(action);
    requireNothingCleaned();
    active.values().stream()
        .sorted(Comparator.comparing(file -> file.group().folder()))
        .forEach(action);
  }

  private void visitFolders(Consumer<SliceFile> action) {
    Location root = table.context().basePath();
    Deque<String> waiting = new ArrayDeque<>(List.of(""));
    while (!waiting.isEmpty()) {
      List<String> folders = new ArrayList<>();
      while (!waiting.isEmpty() && folders.size() < FOLDERS_AT_ONCE) {
        folders.add(waiting.remove());
      }
      List<List<FileInfo>> listings =
          Parallel.map(
              folders,
              folder ->
                  table.context().storage().list(folder.isEmpty() ? root : root.child(folder)));
      for (int i = 0; i < folders.size(); i++) {
        waiting.addAll(visit(folders.get(i), listings.get(i), action));
      }
    }
  }

  /** Returns the subfolders that may be partitions, or hold some. */
  private List<String> visit(String folder, List<FileInfo> listing, Consumer<SliceFile> action) {
    Set<String> names = listing.stream().map(file -> file.location().name()).collect(toSet());
    if (!folder.isEmpty() && names.contains(TableProperties.METADATA_FOLDER)) {
      return List.of(); // Another table lives in this one's folder.
    }
    if (names.stream().anyMatch(name -> name.startsWith(MetadataTable.PARTITION_MARKER))) {
      visitPartition(folder, listing, action);
    }
    return listing.stream()
        .filter(FileInfo::isFolder)
        .map(child -> child.location().name())
        .filter(name -> !(folder.isEmpty() && NOT_PARTITIONS.contains(name)))
        .map(name -> folder.isEmpty() ? name : folder + "/" + name)
        .collect(toList());
  }

  private void visitPartition(String folder, List<FileInfo> listing, Consumer<SliceFile> action) {
    List<SliceFile> archived =
        listing.stream()
            .flatMap(file -> SliceFile.of(folder, file).stream())
            .filter(file -> table.timeline().isBeforeStart(file.time()))
            .filter(file -> !replaced.contains(file.group()))
            .collect(toList());
    Map<FileGroup, SliceFile> newest = new HashMap<>();
    archived.stream()
        .filter(file -> !file.isLog() && !active.containsKey(file.group()))
        .forEach(file -> newest.merge(file.group(), file, SliceFile::orNewer));
    if (table.mergesLogs()) {
      archived.stream()
          .filter(SliceFile::isLog)
          .forEach(
              log ->
                  pendingLogs.requireCompacted(
                      log, active.getOrDefault(log.group(), newest.get(log.group()))));
    }
    newest.values().forEach(action);
  }

  /** A file that was cleaned while the folders were being listed would be missed in silence. */
  private void requireNothingCleaned() {
    SourceTable now = table.reload();
    Optional<String> oldestLater =
        now.timeline().commits().stream()
            .map(TimelineFile::time)
            .filter(time -> !version.commitsByTime().containsKey(time))
            .min(Comparator.naturalOrder());
    if (oldestLater.filter(now::mayHaveCleanedUpAfter).isPresent()
        && !now.listArchive().isEmpty()) {
      throw new StorageException(
          "list",
          table.context().basePath(),
          new FileNotFoundException("Hudi cleaned this version's files while it was being read"));
    }
  }
}
