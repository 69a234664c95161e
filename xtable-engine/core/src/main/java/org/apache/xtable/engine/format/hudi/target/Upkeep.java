package org.apache.xtable.engine.format.hudi.target;

import java.util.ArrayList;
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
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * Finishes a commit and deletes what it has expired, inside {@code .hoodie} only. All of the work
 * follows from the newest commit, so any process can do it.
 */
final class Upkeep {
  private static final long LARGEST_KEPT_ARCHIVE = 1 << 20;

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
            || !finishedArchives(head).isEmpty());
  }

  void run() {
    MirrorCommit head = folder.trustedHead().orElse(null);
    if (head == null) {
      return;
    }
    boolean unfinished = folder.isUnfinished();
    List<FileInfo> finished = finishedArchives(head);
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
    finished.forEach(archive -> storage.delete(archive.location()));
    storage.deleteLeftovers(listing.allFiles());
  }

  /** All but that of a newest commit which is {@linkplain SmallCommit small}. */
  private List<FileInfo> finishedArchives(MirrorCommit head) {
    List<FileInfo> finished = listing.finishedStagedCommits();
    String own = MirrorListing.STAGED_PREFIX + head.parent();
    finished.removeIf(
        archive ->
            !head.writesBase()
                && archive.size() <= LARGEST_KEPT_ARCHIVE
                && archive.location().name().equals(own));
    return finished;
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
    List<TimelineFile> expired = new ArrayList<>();
    for (TimelineFile file : listing.timeline().files()) {
      if (file.time().compareTo(file.is(TimelineFile.CLEAN) ? lastClean : retained) < 0) {
        expired.add(file);
      }
    }
    return expired;
  }
}
