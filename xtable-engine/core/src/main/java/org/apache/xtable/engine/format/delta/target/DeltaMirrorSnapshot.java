package org.apache.xtable.engine.format.delta.target;

import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.VectorFiles;
import org.apache.xtable.engine.mirror.EmptyFolders;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.CommitOutcome;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorContents;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.PendingFiles;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Delta mirror at one version. Decides whether a change is applied as it is, or restated. */
final class DeltaMirrorSnapshot implements MirrorSnapshot {
  private static final Logger LOG = LoggerFactory.getLogger(DeltaMirrorSnapshot.class);

  private final TableContext table;
  private final DeltaLog log;
  private final MirrorLog mirrorLog;
  private final Optional<DeltaSnapshot> head;
  private final long version;
  private final boolean needsRepair;

  private DeltaMirrorSnapshot(
      TableContext table,
      DeltaLog log,
      MirrorLog mirrorLog,
      Optional<DeltaSnapshot> head,
      long version,
      boolean needsRepair) {
    this.table = table;
    this.log = log;
    this.mirrorLog = mirrorLog;
    this.head = head;
    this.version = version;
    this.needsRepair = needsRepair;
  }

  static DeltaMirrorSnapshot at(
      TableContext table, DeltaLog log, MirrorLog mirrorLog, Optional<DeltaSnapshot> head) {
    return new DeltaMirrorSnapshot(
        table, log, mirrorLog, head, head.map(DeltaSnapshot::version).orElse(-1L), false);
  }

  /** A mirror that can be read, but whose cursor cannot be believed. */
  static DeltaMirrorSnapshot toRepair(
      TableContext table, DeltaLog log, MirrorLog mirrorLog, Optional<DeltaSnapshot> head) {
    return new DeltaMirrorSnapshot(
        table, log, mirrorLog, head, head.map(DeltaSnapshot::version).orElse(-1L), true);
  }

  static DeltaMirrorSnapshot damaged(
      TableContext table, DeltaLog log, MirrorLog mirrorLog, long latestVersion) {
    return new DeltaMirrorSnapshot(table, log, mirrorLog, Optional.empty(), latestVersion, true);
  }

  @Override
  public Optional<Cursor> cursor() {
    return lastCursor().filter(cursor -> !needsRepair);
  }

  @Override
  public Optional<Cursor> lastCursor() {
    return head.flatMap(snapshot -> MirrorLog.cursorText(snapshot.commitInfo())).map(Cursor::parse);
  }

  @Override
  public Optional<String> foreignCommits() {
    return head.filter(snapshot -> snapshot.isOurMirror() && snapshot.commit().isPresent())
        .filter(snapshot -> MirrorLog.cursorText(snapshot.commitInfo()).isEmpty())
        .map(snapshot -> "up to Delta version " + version);
  }

  @Override
  public MirrorContents contents() {
    return new DeltaContents(table, log, head.orElseThrow());
  }

  @Override
  public void forEachFile(BiConsumer<Location, Optional<String>> action) {
    if (head.isPresent()) {
      log.forEachAdd(version, add -> action.accept(log.locate(add), AddWriter.deletesId(add)));
    }
  }

  @Override
  public CommitOutcome commit(Change change) {
    // A first commit needs no upkeep, and is too large to read back for a driver that may now end.
    return CommitOutcome.of(() -> tryCommit(change), version >= 0);
  }

  private boolean tryCommit(Change change) {
    Attempt applied;
    try {
      applied = write(change, table.storage());
    } catch (RuntimeException problem) {
      if (version < 0) {
        EmptyFolders.delete(
            table, table.mirrorRoot().child(VectorFiles.MIRROR_FOLDER), log.folder().location());
      }
      throw problem;
    }
    return applied.created && mirrorLog.confirm(head, version + 1, applied.standsAlone);
  }

  @Override
  public void check(Change change) {
    write(change, table.storage().discardingWrites());
  }

  private Attempt write(Change change, Storage storage) {
    Optional<DeltaLayout> current =
        change.mustRestate()
            ? Optional.empty()
            : head.flatMap(snapshot -> DeltaLayout.continuing(snapshot, change.definition()));
    if (current.isPresent()) {
      VectorIndex vectors = mirrorLog.vectors();
      vectors.follow(head.orElseThrow());
      try {
        return new Attempt(
            create(
                storage,
                change,
                current.get(),
                commit -> commit.applyDifference(() -> vectors.at(head.orElseThrow()))),
            false);
      } catch (FileDoesNotFitException misfit) {
        LOG.debug("Restating the Delta mirror of {}: {}", table.spec().name(), misfit.getMessage());
      }
    }
    Optional<LiveAdds> liveFiles = liveFiles();
    DeltaLayout layout = DeltaLayout.preferred(change.definition());
    // A change of mapping ends the mirror's streams, so it is kept for as long as it is exact.
    Optional<DeltaLayout> unchanged =
        head.filter(snapshot -> change.mustRestate())
            .filter(snapshot -> cursor().filter(change.cursor()::hasSourceOf).isPresent())
            .flatMap(layout::withMappingOf);
    while (true) {
      try {
        boolean created =
            create(storage, change, unchanged.orElse(layout), commit -> commit.restate(liveFiles));
        return new Attempt(created, liveFiles.isEmpty() || (needsRepair && version >= 0));
      } catch (FileDoesNotFitException misfit) {
        layout = unchanged.isPresent() ? layout : misfit.nextLayout();
        unchanged = Optional.empty();
      }
    }
  }

  private boolean create(
      Storage storage, Change change, DeltaLayout layout, Consumer<CommitWriter> body) {
    return PendingFiles.commit(
        storage,
        pending ->
            storage.createIfAbsent(
                log.folder().commit(version + 1),
                output -> {
                  CommitWriter commit =
                      new CommitWriter(table, change, layout, head, version + 1, pending, output);
                  body.accept(commit);
                }));
  }

  /** Empty if the log is too damaged to tell. */
  private Optional<LiveAdds> liveFiles() {
    if (head.isEmpty() && version >= 0) {
      return Optional.empty();
    }
    try {
      return Optional.of(LiveAdds.read(log, version, table.memory()));
    } catch (RuntimeException problem) {
      if (!StorageException.isDamage(problem)) {
        throw problem;
      }
      return Optional.empty();
    }
  }

  private static final class Attempt {
    private final boolean created;

    /** The commit lists every file, and its checkpoint cuts off a history that is unsound. */
    private final boolean standsAlone;

    Attempt(boolean created, boolean standsAlone) {
      this.created = created;
      this.standsAlone = standsAlone;
    }
  }
}
