package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** Finds a source's files by listing its partitions' folders. */
final class FolderListing implements ArchivedFiles.Listing {
  private static final int FOLDERS_AT_ONCE = 32;
  private static final Set<String> NOT_PARTITIONS =
      Set.of(TableLayout.METADATA_FOLDER, "_delta_log", "_iceberg");

  private final TableContext context;

  FolderListing(TableContext context) {
    this.context = context;
  }

  @Override
  public void forEachFolder(@Nullable Set<String> only, Consumer<List<SliceFile>> action) {
    if (only != null) {
      Parallel.map(List.copyOf(only), name -> SliceFile.allOf(name, list(name))).forEach(action);
      return;
    }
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
    Location root = context.basePath();
    return context.storage().list(folder.isEmpty() ? root : root.child(folder));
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
}
