package org.apache.xtable.engine.format.delta.target;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.format.delta.log.ColumnMapping;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.WrittenCommit;
import org.apache.xtable.engine.format.delta.target.form.MirrorVectors;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.mirror.EmptyFolders;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.CommitOutcome;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.DeleteResolver;
import org.apache.xtable.engine.spi.LimitedFiles;
import org.apache.xtable.engine.spi.MirrorContents;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.PendingFiles;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Delta mirror at one version. Commits a change as a difference if it can, and otherwise restates
 * the mirror, which lists every file again.
 */
final class DeltaMirrorSnapshot implements MirrorSnapshot {
  private static final Logger LOG = LoggerFactory.getLogger(DeltaMirrorSnapshot.class);

  private final TableContext table;
  private final DeltaLog log;
  private final MirrorLog mirrorLog;
  private final Optional<DeltaSnapshot> head;
  private final long version;

  /** Whether readers may get other files than the cursor stands for. */
  private final boolean needsRepair;

  /** The live files, while a restatement runs. */
  private Optional<LiveAdds> restated = Optional.empty();

  /** The last attempt at the next commit. */
  private @Nullable WrittenCommit written;

  /** The head is empty if there is no mirror yet (version -1), or if its log cannot be loaded. */
  DeltaMirrorSnapshot(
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

  @Override
  public Optional<Cursor> cursor() {
    return lastCursor().filter(cursor -> !needsRepair);
  }

  @Override
  public Optional<Cursor> lastCursor() {
    return head.flatMap(snapshot -> snapshot.commitInfo().parsedCursor());
  }

  @Override
  public Optional<String> storedLimits() {
    return head.flatMap(snapshot -> snapshot.metadata().property(LimitedFiles.KEY));
  }

  @Override
  public Optional<SideTotals> sideTotals() {
    return head.flatMap(snapshot -> snapshot.metadata().property(SideTotals.KEY))
        .map(SideTotals::parse);
  }

  @Override
  public Optional<String> foreignCommits() {
    return head.filter(DeltaSnapshot::isForeignCommit)
        .map(snapshot -> "up to Delta version " + version);
  }

  @Override
  public Optional<String> damage() {
    return Optional.of("Its log has lost a file.").filter(text -> head.isEmpty() && version >= 0);
  }

  @Override
  public MirrorContents contents() {
    return new DeltaContents(table, log, head.orElseThrow());
  }

  @Override
  public void forEachFile(BiConsumer<Location, Optional<String>> action) {
    if (restated.isPresent()) {
      restated.get().forEachFile(action);
    } else if (head.isPresent()) {
      log.forEachBareAdd(version, add -> action.accept(log.locate(add), AddWriter.deletesId(add)));
    }
  }

  @Override
  public Optional<DeleteResolver.Mirrored> deletes() {
    return head.filter(snapshot -> !needsRepair)
        .<DeleteResolver.Mirrored>map(
            snapshot -> new MirroredDeletes(table, mirrorLog.vectors(), snapshot))
        .or(() -> Optional.of(DeleteResolver.Mirrored.NOTHING));
  }

  @Override
  public CommitOutcome commit(Change change) {
    // A first commit needs no upkeep, and reading it back would delay the exit of a job.
    return CommitOutcome.of(() -> tryCommit(change), version >= 0);
  }

  private boolean tryCommit(Change change) {
    Attempt attempt;
    try {
      attempt = write(change, table.storage());
    } catch (RuntimeException problem) {
      if (version < 0) {
        EmptyFolders.delete(table, MirrorVectors.folders(table));
        EmptyFolders.delete(table, log.folder().location());
      }
      throw problem;
    }
    return attempt != Attempt.LOST
        && mirrorLog.confirm(head, requireNonNull(written), attempt == Attempt.STANDS_ALONE);
  }

  @Override
  public void check(Change change) {
    write(change, table.storage().discardingWrites());
  }

  private Attempt write(Change change, Storage storage) {
    Optional<PreparedLayout> current =
        change.mustRestate()
            ? Optional.empty()
            : head.flatMap(snapshot -> mirrorLog.lastLayout().take(snapshot, change.definition()));
    if (current.isPresent()) {
      DeltaLayout layout = current.get().layout();
      mirrorLog.vectors().follow(head.orElseThrow());
      // Under a mapping the misfits may be all files to come, so there the mirror is restated.
      boolean copiesMisfits = sideTotals().isPresent() && layout.mapping() == ColumnMapping.NONE;
      change.fitTo(() -> new DeltaFit(table, layout, copiesMisfits));
      try {
        Consumer<CommitWriter> body =
            commit -> {
              if (commit.applyDifference(log, mirrorLog.vectors())) {
                mirrorLog.lastLayout().giveBack(current.get());
              }
            };
        return create(storage, change, current.get(), body) ? Attempt.CREATED : Attempt.LOST;
      } catch (FileDoesNotFitException | RestatementNeededException reason) {
        LOG.debug("Restating the Delta mirror of {}: {}", table.spec().name(), reason.getMessage());
      }
    }
    return restate(change, storage);
  }

  /** Lists every file again, under one layout after another until all files fit. */
  private Attempt restate(Change change, Storage storage) {
    // The live files stay unknown if the log is too damaged to tell them.
    boolean areOurs = cursor().filter(at -> !at.isOutdated()).isPresent();
    restated =
        head.isEmpty() && version >= 0
            ? Optional.empty()
            : StorageException.unlessDamaged(() -> LiveAdds.read(log, version, areOurs));
    try {
      return restate(change, storage, restated);
    } finally {
      restated.ifPresent(LiveAdds::close);
      restated = Optional.empty();
    }
  }

  private Attempt restate(Change change, Storage storage, Optional<LiveAdds> liveFiles) {
    Attempt ifCreated =
        liveFiles.isEmpty() || (needsRepair && version >= 0)
            ? Attempt.STANDS_ALONE
            : Attempt.CREATED;

    // What an earlier release chose gives way to the forms that more readers take.
    Optional<DeltaSnapshot> kept =
        head.filter(
            snapshot ->
                cursor()
                    .filter(at -> !at.isOutdated() && change.cursor().hasSourceOf(at))
                    .isPresent());
    DeltaLayout preferred = DeltaLayout.preferred(change.definition(), keepsPartitions(), kept);
    boolean created =
        tryUntilFilesFit(
            change,
            preferred,
            kept.flatMap(preferred::withMappingOf).filter(layout -> !givesWayToCopies(layout)),
            layout ->
                create(
                    storage,
                    change,
                    new PreparedLayout(table, layout),
                    commit -> commit.restate(liveFiles, ifCreated == Attempt.STANDS_ALONE)));
    return created ? ifCreated : Attempt.LOST;
  }

  /**
   * Commits under the first layout that all files fit.
   *
   * @param unchanged has the present mapping, and is tried first because a change stops streams
   */
  private boolean tryUntilFilesFit(
      Change change,
      DeltaLayout preferred,
      Optional<DeltaLayout> unchanged,
      Predicate<DeltaLayout> commit) {
    DeltaLayout layout = unchanged.orElse(preferred);
    boolean isUnchanged = unchanged.isPresent();
    boolean copiesMisfits = false;
    HeldException byName = null;
    while (true) {
      layout = head.map(layout::following).orElse(layout);
      DeltaFit fit = new DeltaFit(table, layout, copiesMisfits);
      change.fitTo(() -> fit);
      try {
        return commit.test(layout);
      } catch (FileDoesNotFitException problem) {
        if (isUnchanged) {
          isUnchanged = false;
          layout = preferred;
        } else if (layout.dropsPartitions()) {
          // No other reader is shut out, and no mirror held, for the sake of the folders' names.
          layout = layout.keepingPartitions();
        } else if (problem
            .nextLayout()
            .filter(next -> givesWayToCopies(preferred) || !givesWayToCopies(next))
            .isPresent()) {
          byName = layout.mapping() == ColumnMapping.NAME ? problem.hold() : byName;
          layout = problem.nextLayout().orElseThrow();
        } else {
          // Mapping by id also fails on any file without ids, which says less about the cause.
          HeldException hold =
              byName != null && layout.mapping() == ColumnMapping.ID ? byName : problem.hold();
          if (copiesMisfits || !table.spec().sideFiles() || !hold.isEndedBySideFiles()) {
            throw hold;
          }
          // No layout fits all files. The simplest fits those to come, and the misfits are copied.
          copiesMisfits = true;
          byName = null;
          layout = DeltaLayout.preferred(change.definition(), keepsPartitions(), Optional.empty());
        }
      }
    }
  }

  private boolean keepsPartitions() {
    return table.spec().deltaKeepPartitions()
        || head.filter(DeltaLayout::keepsPartitionsOf).isPresent();
  }

  /** Several readers misread a mirror that is mapped by id, and side files let it do without. */
  private boolean givesWayToCopies(DeltaLayout layout) {
    return table.spec().sideFiles() && layout.mapping() == ColumnMapping.ID;
  }

  private boolean create(
      Storage storage, Change change, PreparedLayout layout, Consumer<CommitWriter> body) {
    Location file = log.folder().commit(version + 1);
    CommitTime time = new CommitTime(change, head, version + 1);
    WrittenCommit commit = new WrittenCommit(version + 1);
    written = commit;
    boolean isCreated =
        PendingFiles.commit(
            storage,
            pending ->
                storage.createIfAbsent(
                    file,
                    output ->
                        body.accept(
                            new CommitWriter(
                                table, change, layout, head, commit, time, pending, output))));
    if (isCreated && !storage.discardsWrites()) {
      table.expectNoMoreWrites();
      time.setOn(commit, log);
    }
    return isCreated;
  }

  private enum Attempt {
    /** Another writer took the version first. */
    LOST,
    CREATED,
    /** The commit lists every file, and needs a checkpoint to hide the damaged history. */
    STANDS_ALONE
  }
}
