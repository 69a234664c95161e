package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.Timeline;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that archived commits wrote, since those commits are no longer there to name
 * them. Like Hudi's reader, it prefers the metadata table to the folders, which may also hold the
 * leftovers of failed and speculative tasks.
 */
final class ArchivedFiles {
  private static final int FOLDERS_AT_ONCE = 32;
  private static final Set<String> NOT_PARTITIONS =
      Set.of(TableLayout.METADATA_FOLDER, "_delta_log", "_iceberg");

  private final LoadedTable table;
  private final Optional<MetadataTableListing> metadataTable;
  private final Map<String, Boolean> leftoverInstants = new HashMap<>();

  ArchivedFiles(LoadedTable table) {
    this.table = table;
    this.metadataTable = MetadataTableListing.of(table);
  }

  /** Reads only the given folders, as far as they exist, or all of them for null. */
  void forEachFolder(@Nullable Set<String> only, Consumer<List<SliceFile>> action) {
    Consumer<List<SliceFile>> archived =
        files -> action.accept(files.stream().filter(this::isArchived).collect(toList()));
    if (metadataTable.isPresent()) {
      metadataTable.get().forEachFolder(only, archived);
    } else if (only != null) {
      Parallel.map(List.copyOf(only), name -> SliceFile.allOf(name, list(name))).forEach(archived);
    } else {
      walkFolders(archived);
    }
  }

  private void walkFolders(Consumer<List<SliceFile>> action) {
    Deque<String> waiting = new ArrayDeque<>(List.of(""));
    while (!waiting.isEmpty()) {
      List<String> folders = new ArrayList<>();
      while (!waiting.isEmpty() && folders.size() < FOLDERS_AT_ONCE) {
        folders.add(waiting.remove());
      }
      List<List<FileInfo>> listings = Parallel.map(folders, this::list);
      for (int i = 0; i < folders.size(); i++) {
        waiting.addAll(visit(folders.get(i), listings.get(i), action));
      }
    }
  }

  private List<FileInfo> list(String folder) {
    Location root = table.context().basePath();
    return table.storage().list(folder.isEmpty() ? root : root.child(folder));
  }

  /** Returns the subfolders that may be partitions, or hold some. */
  private static List<String> visit(
      String folder, List<FileInfo> listing, Consumer<List<SliceFile>> action) {
    Set<String> names = listing.stream().map(file -> file.location().name()).collect(toSet());
    if (!folder.isEmpty() && names.contains(TableLayout.METADATA_FOLDER)) {
      return List.of(); // Another table lives in this one's folder.
    }
    if (names.stream().anyMatch(name -> name.startsWith(TableLayout.PARTITION_MARKER))) {
      action.accept(SliceFile.allOf(folder, listing));
    }
    return listing.stream()
        .filter(FileInfo::isFolder)
        .map(child -> child.location().name())
        .filter(name -> !(folder.isEmpty() && NOT_PARTITIONS.contains(name)))
        .map(name -> folder.isEmpty() ? name : folder + "/" + name)
        .collect(toList());
  }

  private boolean isArchived(SliceFile file) {
    Timeline timeline = table.timeline();
    // At table version 6 a log is named after its base file's instant. That may be a compaction
    // which is only planned, so a pending instant says nothing about the log.
    boolean namesItsWriter = !file.isLog() || table.properties().hasCompletionTimes();
    return timeline.isBeforeStart(file.time())
        && (!namesItsWriter
            || !timeline.isPending(file.time())
            || leftoverInstants.computeIfAbsent(file.time(), this::isLeftOverFromArchival));
  }

  /**
   * Whether an instant that looks pending was in fact completed and archived. A write that is
   * really running has marker files for the data files that it has made.
   */
  private boolean isLeftOverFromArchival(String time) {
    Location markers = table.metadataFolder().child(".temp/" + time);
    return !table.listArchive().isEmpty()
        && table.storage().list(markers).isEmpty()
        && table.reload().timeline().isPending(time);
  }
}
