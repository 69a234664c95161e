package org.apache.xtable.engine.format.hudi.target;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.avro.model.HoodieSavepointMetadata;
import org.apache.hudi.avro.model.HoodieSavepointPartitionMetadata;
import org.apache.xtable.engine.format.hudi.table.AvroFiles;
import org.apache.xtable.engine.format.hudi.table.CommitEncoding;
import org.apache.xtable.engine.format.hudi.table.FileGroup;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.target.index.FileListings;
import org.apache.xtable.engine.format.hudi.target.state.FileLinks;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFile;
import org.apache.xtable.engine.format.hudi.target.state.MirrorListing;
import org.apache.xtable.engine.format.hudi.target.state.WrittenSizes;
import org.apache.xtable.engine.storage.io.Content;

/** Makes the contents of the files on a mirror's timeline. */
final class TimelineRecords {
  /** A larger commit names no files: every reader parses it, and needs only the metadata table. */
  private static final int MAX_NAMED_WRITES = 10_000;

  private static final int CLEAN_FORMAT_VERSION = 2;
  private static final int SAVEPOINT_FORMAT_VERSION = 1;

  private TimelineRecords() {}

  static Content commit(
      MirrorCommit commit, WrittenSizes sizes, List<MirrorFile> added, List<String> removed) {
    MirrorConfig config = commit.config();
    String operation = removed.isEmpty() ? "BULK_INSERT" : "INSERT_OVERWRITE";
    CommitEncoding encoding = new CommitEncoding(operation, commit.extraMetadata(sizes));
    removed.forEach(path -> FileListings.groupsOf(path, config).forEach(encoding::addReplaced));
    if (added.size() <= MAX_NAMED_WRITES) {
      for (MirrorFile file : added) {
        FileGroup group = FileListings.groupsOf(file.path(), config).get(0);
        // A rollback deletes this path. The marked name does not exist, so the source is safe.
        String path = FileListings.externalName(file.path(), commit.time());
        encoding.addWrite(group, path, file.rows(), file.size());
      }
    }
    return encoding.content(config.hasCompletionTimes());
  }

  /** Protects replaced files: Hudi's {@code CleanPlanner} spares those that a savepoint names. */
  static Content savepoint(String time, List<String> paths) {
    Map<String, HoodieSavepointPartitionMetadata> partitions = new HashMap<>();
    paths.stream()
        .collect(groupingBy(FileLinks::partitionOf, mapping(TableLayout::nameOf, toList())))
        .forEach(
            (key, names) -> partitions.put(key, new HoodieSavepointPartitionMetadata(key, names)));
    long millis = MirrorListing.parse(time).toEpochMilli();
    String why = "Keeps the cleaner from deleting files of the mirror's source.";
    return AvroFiles.of(
        new HoodieSavepointMetadata("xtable", millis, why, partitions, SAVEPOINT_FORMAT_VERSION));
  }

  /** A clean that deletes nothing. It makes readers refuse time travel to an expired version. */
  static Content clean(String time, MirrorCommit commit) {
    return AvroFiles.of(
        new GenericRecordBuilder(HoodieCleanMetadata.getClassSchema())
            .set("startCleanTime", time)
            .set("timeTakenInMillis", 0L)
            .set("totalFilesDeleted", 0)
            .set("earliestCommitToRetain", commit.compaction().retainedFrom())
            .set("lastCompletedCommitTimestamp", commit.parent())
            .set("partitionMetadata", Map.of())
            .set("version", CLEAN_FORMAT_VERSION)
            .build());
  }
}
