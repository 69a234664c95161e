package org.apache.xtable.engine.format.delta.source;

import java.util.Set;
import org.apache.xtable.engine.format.delta.log.CommitFile;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.action.CommitInfo;
import org.apache.xtable.engine.format.delta.log.action.RemoveFile;
import org.apache.xtable.engine.format.delta.read.AddReader;
import org.apache.xtable.engine.memory.SpillSet;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;

/** One commit of a Delta source. */
final class DeltaCommit implements SourceCommit {
  /**
   * The operations that add only new files. Others, such as CLONE or COMPUTE STATS, may add a file
   * that is live already, so the sync has to compare file lists after them.
   */
  private static final Set<String> ADD_ONLY_NEW_FILES =
      Set.of(
          "WRITE",
          "STREAMING UPDATE",
          "COPY INTO",
          "MERGE",
          "UPDATE",
          "DELETE",
          "OPTIMIZE",
          "REORG",
          "RESTORE",
          "REPLACE TABLE AS SELECT",
          "CREATE OR REPLACE TABLE AS SELECT");

  private final DeltaLog log;
  private final DeltaVersion version;
  private final CommitFile file;

  DeltaCommit(DeltaLog log, DeltaVersion version, CommitFile file) {
    this.log = log;
    this.version = version;
    this.file = file;
  }

  static boolean addsOnlyNewFiles(CommitFile commit) {
    return !commit.hasAdds() || ADD_ONLY_NEW_FILES.contains(commit.commitInfo().operation());
  }

  @Override
  public SourceVersion version() {
    return version;
  }

  @Override
  public ChangeKind kind() {
    return file.kind();
  }

  @Override
  public boolean mayInsertRows() {
    CommitInfo info = file.commitInfo();
    boolean onlyChangesRows =
        Set.of("DELETE", "UPDATE").contains(info.operation())
            || (info.operation().equals("MERGE")
                && info.metric("numTargetRowsInserted").equals("0"));
    return file.hasAdds() && !onlyChangesRows;
  }

  @Override
  public void replay(FileChangeSink sink) {
    AddReader reader = version.reader();
    if (!file.hasRemoves()) {
      file.forEachAdd(add -> sink.add(reader.read(add)));
      return;
    }
    try (SpillSet removed = new SpillSet(log.storage().memory())) {
      file.forEachRemove(remove -> removed.add(log.keyOf(log.locate(remove))));
      file.forEachAdd(
          add -> {
            DataFile added = reader.read(add);
            if (removed.remove(log.keyOf(added.location()))) {
              sink.changeDeletes(added);
            } else {
              sink.add(added);
            }
          });
      if (!removed.isEmpty()) {
        file.forEachRemove(
            remove -> {
              Location location = log.locate(remove);
              if (removed.remove(log.keyOf(location))) {
                sink.remove(RemovedFile.of(location, partitionOf(remove, reader), 0));
              }
            });
      }
    }
  }

  private Partition partitionOf(RemoveFile remove, AddReader reader) {
    return file.metadata().isPresent() ? Partition.NONE : reader.partitionOfRemoved(remove);
  }
}
