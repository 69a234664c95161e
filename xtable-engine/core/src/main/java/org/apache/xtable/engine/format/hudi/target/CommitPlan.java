package org.apache.xtable.engine.format.hudi.target;

import java.io.IOException;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.format.hudi.target.index.FileIndex;
import org.apache.xtable.engine.format.hudi.target.index.FileListings;
import org.apache.xtable.engine.format.hudi.target.index.MetadataTable;
import org.apache.xtable.engine.format.hudi.target.state.CommitFiles;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.format.hudi.target.state.MirrorListing;
import org.apache.xtable.engine.format.hudi.target.state.WrittenSizes;
import org.apache.xtable.engine.storage.io.Content;
import org.jspecify.annotations.Nullable;

/** The files of one commit, in an order that leaves the mirror correct after each of them. */
final class CommitPlan implements AutoCloseable {
  /** A commit with no more records than this takes about a megabyte. */
  private static final int MAX_RECORDS_OF_SMALL_COMMIT = 2_000;

  private final MirrorCommit commit;
  private final @Nullable MirrorCommit parent;
  private final MirrorFolder folder;
  private final FileIndex index;
  private final ChangedFiles files;
  private final GuardFiles guards;

  private boolean coversFolders;
  private boolean revivesFiles;
  private boolean hasHandedOverIndex;

  /**
   * Plans a commit.
   *
   * @param parent null if the commit starts the mirror anew
   * @param index for new base files, the one after the commit; for a log, the parent's
   */
  CommitPlan(
      MirrorCommit commit,
      @Nullable MirrorCommit parent,
      MirrorFolder folder,
      FileIndex index,
      ChangedFiles files,
      GuardFiles guards) {
    this.commit = commit;
    this.parent = parent;
    this.folder = folder;
    this.index = index;
    this.files = files;
    this.guards = guards;
  }

  MirrorCommit commit() {
    return commit;
  }

  GuardFiles guards() {
    return guards;
  }

  /** Whether this is a log that fits in memory. Only the last of its files has to wait its turn. */
  boolean isSmall() {
    long perFile = 1L + commit.compaction().statistics().indexed().size();
    return !commit.writesBase()
        && files.added().size() * perFile + files.removed().size() <= MAX_RECORDS_OF_SMALL_COMMIT;
  }

  /** Has a log look for partitions that the source has filled and emptied since the parent. */
  CommitPlan coveringFolders(boolean covers) {
    coversFolders = covers;
    return this;
  }

  CommitPlan revivingFiles(boolean revives) {
    revivesFiles = revives;
    return this;
  }

  /** Whether it adds a file that the parent's index still lists, as one that was replaced. */
  boolean revivesFiles() {
    return revivesFiles;
  }

  /** To be asked after {@link #indexAfterCommit}. */
  boolean hasLeftEmptiedFolder() {
    return index.hasEmptiedFolder();
  }

  void writeTo(CommitFiles archive) throws IOException {
    MirrorConfig config = commit.config();
    String time = commit.time();
    MetadataTable metadataTable = new MetadataTable(folder, commit);
    boolean replacesTable =
        folder.properties().isPresent() || !folder.listing().timeline().files().isEmpty();
    String retainedFrom = commit.compaction().retainedFrom();
    boolean cleans =
        parent == null ? replacesTable : !retainedFrom.equals(parent.compaction().retainedFrom());
    WrittenSizes sizes = WrittenSizes.keptBy(commit, parent, folder.listing(), !cleans);
    CommitFiles entries = sizes.counting(archive);
    guards.writeTo(archive);
    if (parent == null) {
      if (replacesTable) {
        entries.add(TableProperties.FILE_NAME, config.propertiesDuringRebuild()::writeTo);
      }
      metadataTable.create(entries);
    } else if (parent.config().escapesValues() != config.escapesValues()) {
      entries.add(TableProperties.FILE_NAME, config.properties()::writeTo);
    }

    if (cleans) {
      String cleanTime = MirrorListing.justBefore(time);
      Content clean = TimelineRecords.clean(cleanTime, commit);
      entries.add(config.instantFile(cleanTime, TimelineFile.CLEAN), clean);
    }

    try (FileListings listings = new FileListings(files.memory(), commit)) {
      fill(listings);
      metadataTable.write(listings, files.statistics(), entries);
    }
    if (commit.writesBase()) {
      entries.add(
          MirrorConfig.INDEX_DEFINITIONS, commit.compaction().statistics().indexDefinition());
    }

    if (!files.removed().isEmpty()) {
      Content savepoint = TimelineRecords.savepoint(time, files);
      entries.add(config.instantFile(time, TimelineFile.SAVEPOINT), savepoint);
    }
    String action = files.removed().isEmpty() ? TimelineFile.COMMIT : TimelineFile.REPLACE_COMMIT;
    archive.add(config.instantFile(time, action), TimelineRecords.commit(commit, sizes, files));
    commit.wasWrittenWith(sizes);
  }

  private void fill(FileListings listings) {
    if (commit.writesBase()) {
      index.folders().forEach(listings::addFolder);

      index.forEach((path, entry) -> listings.add(path, entry.size(), entry.addedAt()));
    } else {
      files.added().forEach(file -> listings.add(file.path(), file.size(), commit.time()));
    }
    if (commit.writesBase() || coversFolders) {
      listings.coverFoldersIn(folder.storage(), folder.location().parent(), index.folders());
    }
  }

  /** Updates the index in place, so that a small commit costs little in a large table. */
  FileIndex indexAfterCommit() {
    if (!commit.writesBase()) {
      files.added().forEach(it -> index.add(it.path(), it.size(), commit.time(), commit.config()));
      files.removed().forEach(path -> index.replace(path, commit.time()));
    }
    hasHandedOverIndex = true;
    return index;
  }

  @Override
  public void close() {
    files.close();
    if (commit.writesBase() && !hasHandedOverIndex) {
      index.close();
    }
  }
}
