package org.apache.xtable.engine.format.hudi.target;

import java.util.Collection;
import java.util.Map;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.avro.model.HoodieSavepointMetadata;
import org.apache.hudi.avro.model.HoodieSavepointPartitionMetadata;
import org.apache.xtable.engine.format.hudi.table.AvroFiles;
import org.apache.xtable.engine.format.hudi.table.CommitEncoding;
import org.apache.xtable.engine.format.hudi.table.FileGroup;
import org.apache.xtable.engine.format.hudi.table.NamesByFolder;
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

  static Content commit(MirrorCommit commit, WrittenSizes sizes, ChangedFiles files) {
    MirrorConfig config = commit.config();
    String operation = files.removed().isEmpty() ? "BULK_INSERT" : "INSERT_OVERWRITE";
    CommitEncoding encoding = new CommitEncoding(operation, commit.extraMetadata(sizes));

    if (files.added().size() <= MAX_NAMED_WRITES) {
      for (MirrorFile file : files.added()) {
        FileGroup group = FileListings.groupsOf(file.path(), config).get(0);
        // A rollback deletes this path. The marked name does not exist, so the source is safe.
        String path = FileListings.externalName(file.path(), commit.time());
        encoding.addWrite(group, path, file.rows(), file.size());
      }
    }
    return output -> {
      try (NamesByFolder replaced = new NamesByFolder(files.memory())) {
        for (String path : files.removed()) {
          FileListings.groupsOf(path, config).forEach(it -> replaced.add(it.folder(), it.id()));
        }
        encoding.replace(replaced);
        encoding.content(config.hasCompletionTimes()).writeTo(output);
      }
    };
  }

  /** Protects replaced files: Hudi's {@code CleanPlanner} spares those that a savepoint names. */
  static Content savepoint(String time, ChangedFiles files) {
    return output -> {
      try (NamesByFolder names = new NamesByFolder(files.memory())) {
        for (String path : files.removed()) {
          names.add(FileLinks.partitionOf(path), TableLayout.nameOf(path));
        }
        GenericRecord savepoint =
            new GenericRecordBuilder(HoodieSavepointMetadata.getClassSchema())
                .set("savepointedBy", "xtable")
                .set("savepointedAt", MirrorListing.parse(time).toEpochMilli())
                .set("comments", "Keeps the cleaner from deleting files of the mirror's source.")
                .set("partitionMetadata", names.asMap(TimelineRecords::savedPartition))
                .set("version", SAVEPOINT_FORMAT_VERSION)
                .build();
        AvroFiles.of(savepoint).writeTo(output);
      }
    };
  }

  private static GenericRecord savedPartition(String folder, Collection<String> names) {
    return new GenericRecordBuilder(HoodieSavepointPartitionMetadata.getClassSchema())
        .set("partitionPath", folder)
        .set("savepointDataFile", names)
        .build();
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
