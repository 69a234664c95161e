package org.apache.xtable.engine.format.delta.source;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.xtable.engine.format.delta.log.CommitFile;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.action.CommitInfo;
import org.apache.xtable.engine.format.delta.read.AddReader;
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
    Map<Location, Partition> removed = new LinkedHashMap<>();
    file.forEachRemove(
        remove -> {
          removed.put(
              log.locate(remove),
              file.metadata().isPresent() ? Partition.NONE : reader.partitionOfRemoved(remove));
          log.storage().memory().keepFiles(DeltaCommit.class, removed.size());
        });
    file.forEachAdd(
        add -> {
          DataFile added = reader.read(add);
          if (removed.remove(added.location()) == null) {
            sink.add(added);
          } else {
            sink.changeDeletes(added);
          }
        });
    removed.forEach((location, partition) -> sink.remove(RemovedFile.of(location, partition, 0)));
    log.storage().memory().release(DeltaCommit.class);
  }
}
