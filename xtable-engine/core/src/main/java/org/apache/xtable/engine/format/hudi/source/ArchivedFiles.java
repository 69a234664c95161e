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
 * The files of archived commits, which no longer name them. Like Hudi's reader, it takes them from
 * the metadata table, and from the folders only where there is none. A folder may also hold what
 * failed and speculative tasks left.
 */
final class ArchivedFiles {
  /** Gives each partition's base files and logs, of whatever instants. */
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
    // Such a log is named after its slice, which a compaction opens as soon as it is planned.
    boolean namesItsWriter = !file.isLog() || table.properties().hasCompletionTimes();
    return timeline.isBeforeStart(file.time())
        && (!namesItsWriter
            || !timeline.isPending(file.time())
            || leftoverInstants.computeIfAbsent(file.time(), this::isLeftOverFromArchival));
  }

  /**
   * Whether a pending instant older than all commits was in truth completed and archived. A write
   * that has made files keeps markers for them until it has completed.
   */
  private boolean isLeftOverFromArchival(String time) {
    Location markers = table.metadataFolder().child(".temp/" + time);
    return !table.listArchive().isEmpty()
        && table.storage().list(markers).isEmpty()
        && table.reload().timeline().isPending(time);
  }
}
