package org.apache.xtable.engine.format.hudi.target;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.format.hudi.target.index.MetadataTable;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.format.hudi.target.state.MirrorListing;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;

/**
 * Finishes a commit and deletes what it has expired, inside {@code .hoodie} only. All of the work
 * follows from the newest commit, so any process can do it.
 */
final class Upkeep {
  private final MirrorFolder folder;
  private final Storage storage;
  private final MirrorListing listing;

  Upkeep(MirrorFolder folder) {
    this.folder = folder;
    this.storage = folder.storage();
    this.listing = folder.listing();
  }

  boolean isDue() {
    MirrorCommit head = folder.trustedHead().orElse(null);
    return head != null
        && (newProperties(head).isPresent()
            || !expired(head).isEmpty()
            || !listing.finishedStagedCommits().isEmpty());
  }

  void run() {
    MirrorCommit head = folder.trustedHead().orElse(null);
    if (head == null) {
      return;
    }
    boolean unfinished = folder.isUnfinished();
    List<Location> finished = listing.finishedStagedCommits();
    if (unfinished || (head.writesBase() && !finished.isEmpty())) {
      new MetadataTable(folder, head).deleteOutdated();
    }
    // Oldest first, since Hudi counts a missing instant as committed only if no older one is left.
    for (TimelineFile file : expired(head)) {
      Location location = file.file().location();
      storage.delete(location);
      if (unfinished) {
        storage.delete(location.parent().child("." + location.name() + ".crc"));
      }
    }
    if (unfinished && !head.config().hasCompletionTimes()) {
      storage.deleteTree(folder.location().child(MirrorListing.TIMELINE_FOLDER));
    }
    if (unfinished) {
      GuardFiles.createOwnFolder(folder, head.time());
    }
    Location propertiesFile = folder.location().child(TableProperties.FILE_NAME);
    newProperties(head)
        .ifPresent(properties -> storage.replace(propertiesFile, properties::writeTo));
    finished.forEach(storage::delete);
    storage.deleteLeftovers(listing.allFiles());
  }

  private Optional<TableProperties> newProperties(MirrorCommit head) {
    if (folder.isUnfinished()) {
      return Optional.of(head.config().properties());
    }
    TableProperties found = folder.properties().orElseThrow();
    return listing.hasStagedCommit()
        ? Optional.empty()
        : Optional.of(head.config().completing(found)).filter(it -> !it.equals(found));
  }

  /** The instants before the retained ones, and every clean but the last. */
  private List<TimelineFile> expired(MirrorCommit head) {
    String lastClean = listing.lastCleanBefore(head.time()).map(TimelineFile::time).orElse("");
    String retained = head.compaction().retainedFrom();
    return listing.timeline().files().stream()
        .filter(it -> it.time().compareTo(it.is(TimelineFile.CLEAN) ? lastClean : retained) < 0)
        .collect(toList());
  }
}
