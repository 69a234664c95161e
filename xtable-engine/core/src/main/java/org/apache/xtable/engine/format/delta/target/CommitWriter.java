package org.apache.xtable.engine.format.delta.target;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.format.delta.log.CommitChain;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.LogFolder;
import org.apache.xtable.engine.format.delta.log.WrittenCommit;
import org.apache.xtable.engine.format.delta.log.action.Action;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.ChangeFile;
import org.apache.xtable.engine.format.delta.log.action.CommitInfo;
import org.apache.xtable.engine.format.delta.log.action.LogicalFile;
import org.apache.xtable.engine.format.delta.log.action.RemoveFile;
import org.apache.xtable.engine.format.delta.target.form.VectorWriter;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.PendingFiles;
import org.apache.xtable.engine.storage.io.StorageException;

/**
 * Streams one commit of a mirror. The protocol and metadata come last, because they depend on the
 * files.
 */
final class CommitWriter {
  /**
   * A commit removes this made-up file if the log is too damaged to name the real ones. A stream
   * then stops at the remove, instead of reading all rows a second time.
   */
  private static final LogicalFile UNKNOWN_FILES =
      new LogicalFile(LogFolder.NAME + "/_unknown-files", null);

  /**
   * A commit removes this made-up file if it takes away a partition column. A running stream of
   * Delta 2 would read that column as null, and stops at the remove as on a table of Delta's own.
   */
  private static final LogicalFile OLD_PARTITIONS =
      new LogicalFile(
          LogFolder.NAME + "/_partition-columns-change-here_start-the-stream-anew", null);

  /**
   * A running stream of the change feed keeps the protocol that it began with, and would ignore a
   * mirror's first vectors. It fails at this made-up file of changes, and prints its name.
   */
  private static final String FIRST_VECTORS =
      LogFolder.NAME + "/_deletion-vectors-begin-here_read-changes-from-the-next-version";

  private final TableContext table;
  private final CommitTime time;
  private final Change change;
  private final Optional<DeltaSnapshot> parent;
  private final DeltaLayout layout;
  private final AddWriter adds;
  private final TableActions tableActions;
  private final WrittenCommit commit;
  private final OutputStream output;
  private final long now = System.currentTimeMillis();
  private boolean removesRows;

  CommitWriter(
      TableContext table,
      Change change,
      PreparedLayout prepared,
      Optional<DeltaSnapshot> parent,
      WrittenCommit commit,
      CommitTime time,
      PendingFiles pending,
      OutputStream output) {
    this.table = table;
    this.time = time;
    this.change = change;
    this.parent = parent;
    this.layout = prepared.layout();
    this.adds =
        new AddWriter(
            table,
            prepared,
            new VectorWriter(table, change.cursor().sourceFormat(), commit.version(), pending),
            change.limitedFiles());
    this.tableActions = new TableActions(table, prepared, parent, adds, change, time);
    this.commit = commit;
    this.output = output;
  }

  /** Returns whether the parent's protocol and metadata state all that was seen of the files. */
  boolean applyDifference(DeltaLog log, VectorIndex vectors) {
    writeCommitInfo(false);
    try (Removals removals = new Removals(table, log, parent.orElseThrow(), vectors, adds)) {
      writeFiles(vectors, removals);
    }
    markFirstVectors();
    List<Action> changed = tableActions.afterDifference();
    changed.forEach(this::write);
    return changed.isEmpty() && !adds.leftOutDeletedRows();
  }

  private void writeFiles(VectorIndex vectors, Removals removals) {
    boolean dataChange = change.kind() != ChangeKind.REWRITE;
    change.replay(
        new FileChangeSink() {
          @Override
          public void add(DataFile file) {
            adds.write(file, add -> write(add.withDataChange(dataChange)));
          }

          @Override
          public void changeDeletes(DataFile file) {
            Optional<String> before = vectors.find(file.location()).flatMap(AddWriter::deletesId);
            // The protocol forbids a commit to both remove and add a file with the same vector.
            if (!before.equals(file.deletes().map(RowDeletes::id))) {
              remove(RemovedFile.of(file.location(), file.partition(), file.size()));
              add(file);
            } else if (file.deletes().isEmpty()) {
              // Its rows are new only if the mirror left the file out while all were deleted.
              boolean isNew = dataChange && !removals.isLive(file.location());
              adds.write(file, add -> write(add.withDataChange(isNew)));
            }
          }

          @Override
          public void remove(RemovedFile file) {
            if (dataChange) {
              removals.write(file, CommitWriter.this::write);
            } else {
              write(removals.ofRewritten(file.location()));
            }
          }
        },
        file -> true);
    adds.flush();
    removals.flush(this::write);
  }

  private void markFirstVectors() {
    if (adds.features().contains(DeltaFeatures.DELETION_VECTORS)
        && parent
            .filter(before -> !before.hasFeature(DeltaFeatures.DELETION_VECTORS))
            .isPresent()) {
      write(
          ChangeFile.missing(
              FIRST_VECTORS,
              layout.partitioning().stream()
                  .map(field -> layout.physicalName(layout.schema().field(field.column())))
                  .collect(toList())));
    }
  }

  /** States every file again, and removes the other live files, unless damage hides them. */
  void restate(Optional<LiveAdds> liveFiles, boolean isRepair) {
    writeCommitInfo(liveFiles.isEmpty());
    liveFiles.ifPresent(LiveAdds::startAttempt);
    change.forEachFile(
        file -> adds.write(file, add -> restate(file, add, liveFiles)), file -> true);
    adds.flush();
    liveFiles.ifPresentOrElse(
        live -> live.removeLeft(now, this::write),
        () -> write(RemoveFile.of(UNKNOWN_FILES, now, true)));
    if (tableActions.dropsPartitionColumn()) {
      write(RemoveFile.of(OLD_PARTITIONS, now, true));
    }
    markFirstVectors();
    tableActions.afterRestating(!isRepair, removesRows).forEach(this::write);
  }

  private void restate(DataFile file, AddFile add, Optional<LiveAdds> liveFiles) {
    if (liveFiles.isPresent()) {
      liveFiles.get().restate(add, !file.stamp().isEmpty(), now, this::write);
    } else {
      write(add.withDataChange(true));
    }
  }

  private void writeCommitInfo(boolean standsAlone) {
    Map<String, String> parameters = new LinkedHashMap<>();
    parameters.put("mode", change.kind() == ChangeKind.APPEND ? "Append" : "Overwrite");
    parameters.put(Cursor.SOURCE_VERSION_KEY, change.cursor().position().version());
    parameters.put(Cursor.KEY, change.cursor().toJson());
    if (standsAlone) {
      parameters.put(MirrorLog.STANDS_ALONE_KEY, "true");
    }
    parent.ifPresent(before -> parameters.put(CommitChain.PARENT_KEY, before.commitInfo().id()));
    String operation = change.kind() == ChangeKind.REWRITE ? "OPTIMIZE" : "WRITE";
    write(CommitInfo.of(time.millis(), operation, parameters, parent.map(DeltaSnapshot::version)));
  }

  private void write(Action action) {
    removesRows |= action instanceof RemoveFile && ((RemoveFile) action).isDataChange();
    try {
      commit.write(action, output);
    } catch (IOException e) {
      throw new StorageException("write a commit to", table.mirrorRoot().child(LogFolder.NAME), e);
    }
  }
}
