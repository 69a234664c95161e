package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.format.hudi.table.Timeline;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that archived commits wrote, since those commits are no longer there to name
 * them. Like Hudi's reader, it prefers the metadata table to the folders, which may also hold the
 * leftovers of failed and speculative tasks.
 */
final class ArchivedFiles {
  /** Gives each partition's base files and logs, whichever instants wrote them. */
  interface Listing {
    /** Reads only the given folders, as far as they exist, or all of them for null. */
    void forEachFolder(@Nullable Set<String> only, Consumer<List<SliceFile>> action);
  }

  private final LoadedTable table;
  private final Listing listing;
  private final Map<String, Boolean> leftoverInstants = new HashMap<>();

  ArchivedFiles(LoadedTable table) {
    this.table = table;
    this.listing =
        MetadataTableListing.of(table).orElseGet(() -> new FolderListing(table.context()));
  }

  void forEachFolder(@Nullable Set<String> only, Consumer<List<SliceFile>> action) {
    listing.forEachFolder(
        only, files -> action.accept(files.stream().filter(this::isArchived).collect(toList())));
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
