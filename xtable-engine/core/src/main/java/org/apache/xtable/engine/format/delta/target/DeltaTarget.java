package org.apache.xtable.engine.format.delta.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.LastCheckpoint;
import org.apache.xtable.engine.format.delta.log.LogOwner;
import org.apache.xtable.engine.format.delta.log.action.CommitInfo;
import org.apache.xtable.engine.format.delta.read.DeltaSchemaReader;
import org.apache.xtable.engine.format.delta.target.form.MirrorVectors;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a Delta mirror. */
public final class DeltaTarget implements Target {
  private static final Logger LOG = LoggerFactory.getLogger(DeltaTarget.class);

  private static final int COMMIT_INFO_BYTES = 64 << 10;

  private final TableContext table;
  private final DeltaLog log;
  private final MirrorLog mirrorLog;

  public DeltaTarget(TableContext table) {
    this.table = table;
    this.log = new DeltaLog(table, table.mirrorRoot());
    this.mirrorLog = new MirrorLog(table, log);
  }

  @Override
  public MirrorSnapshot read(SyncMode mode) {
    Optional<DeltaSnapshot> head;
    try {
      head = mirrorLog.head();
    } catch (RuntimeException problem) {
      // Any sync rebuilds a log with missing files, because that is what remains when a table's
      // folder is deleted during a sync. Other damage takes a full sync.
      boolean mayRebuild =
          StorageException.isDamage(problem)
              && (mode == SyncMode.FULL || StorageException.isMissingFile(problem));
      if (!mayRebuild || !LogOwner.isOurs(log, problem)) {
        throw problem;
      }
      mirrorLog.requireKnownRelease();
      log.forget();
      return new DeltaMirrorSnapshot(
          table, log, mirrorLog, Optional.empty(), log.list().latestVersion(), true);
    }
    head.ifPresent(snapshot -> requireMirror(snapshot, mode));
    boolean needsRepair = head.filter(mirrorLog::needsRepair).isPresent();
    if (needsRepair) {
      LOG.warn(
          "Table {}: the DELTA mirror has lost a write, and has to be restated",
          table.spec().name());
      log.forget();
      head = log.head();
    }
    long version = head.map(DeltaSnapshot::version).orElse(-1L);
    return new DeltaMirrorSnapshot(table, log, mirrorLog, head, version, needsRepair);
  }

  private void requireMirror(DeltaSnapshot head, SyncMode mode) {
    if (head.isApacheXTableMirror()) {
      return;
    }
    if (!head.isOurMirror()) {
      throw Holds.FOREIGN_TABLE.held(log.folder().location(), "Delta");
    }
    if (mode != SyncMode.FULL && head.isForeignCommit()) {
      throw Holds.FOREIGN_COMMIT
          .held("Delta version " + head.version())
          .endedBy(sql -> sql.fullSync("DELTA"));
    }
  }

  @Override
  public boolean maintain(SyncMode mode, boolean isDue) {
    boolean restored = table.spec().deltaVectorCopies() && MirrorVectors.restore(table);
    if (isDue) {
      mirrorLog.maintain();
    }
    return isDue || restored;
  }

  @Override
  public Location folder() {
    return log.folder().location();
  }

  /**
   * Reads one commit that retention always keeps: that of the last checkpoint, or else the first.
   */
  @Override
  public Mark mark() {
    Storage storage = table.storage();
    Location commit = log.folder().commit(LastCheckpoint.read(log).version());
    if (!storage.exists(commit)) {
      return storage.exists(folder()) && describe().isPresent() ? Mark.OURS : Mark.NONE;
    }
    try (InputStream input = storage.open(commit)) {
      // Our commits begin with their commit info, and so do Apache XTable's.
      String start = new String(input.readNBytes(COMMIT_INFO_BYTES), UTF_8);
      if (start.contains('"' + Cursor.KEY + '"')) {
        return Mark.OURS;
      }
      return start.contains(CommitInfo.APACHE_XTABLE_SIGNATURE) ? Mark.POSSIBLE : Mark.NONE;
    } catch (IOException e) {
      throw new StorageException("read", commit, e);
    }
  }

  @Override
  public Optional<MirrorDescription> describe() {
    return describe(log.head());
  }

  @Override
  public Optional<MirrorDescription> describeAsRead() {
    return describe(log.lastHead());
  }

  private Optional<MirrorDescription> describe(Optional<DeltaSnapshot> newest) {
    return newest
        .filter(DeltaSnapshot::isOurMirror)
        .map(
            head ->
                MirrorDescription.ofDelta(
                    head.metadata().id() + "/" + head.version(),
                    DeltaSchemaReader.read(head).schema().fields(),
                    head.metadata().partitionColumns(),
                    log.folder().location()));
  }

  @Override
  public boolean remove() {
    log.forget();
    if (!table.storage().exists(folder())) {
      // An earlier removal may have stopped half way.
      MirrorVectors.deleteOpenOnes(table);
      return false;
    }
    if (LogOwner.of(log) != LogOwner.US) {
      log.head().ifPresent(head -> requireMirror(head, SyncMode.FULL));
    }
    table.storage().deleteTree(folder());
    MirrorVectors.deleteOpenOnes(table);
    return true;
  }
}
