package org.apache.xtable.engine.format.hudi.target;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.format.hudi.table.CommitFile;
import org.apache.xtable.engine.format.hudi.target.index.FileIndex;
import org.apache.xtable.engine.format.hudi.target.state.FileLinks;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.CommitOutcome;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorContents;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Hudi mirror as it was read, and the commits that can be made on top of that. */
final class HudiMirrorSnapshot implements MirrorSnapshot {
  private static final Logger LOG = LoggerFactory.getLogger(HudiMirrorSnapshot.class);

  private final TableContext context;
  private final MirrorCache cache;
  private final MirrorFolder folder;
  private final SyncMode mode;
  private final Optional<String> damage;

  /** The commit that tells the mirror's version, even if the mirror is damaged. */
  private final @Nullable MirrorCommit newest;

  /** The commit to build on. Null if the mirror has to be built anew. */
  private final @Nullable MirrorCommit head;

  /** Set once a commit has expired the files that this snapshot lists its data files from. */
  private @Nullable HudiMirrorSnapshot afterExpiry;

  HudiMirrorSnapshot(
      TableContext context,
      MirrorCache cache,
      MirrorFolder folder,
      SyncMode mode,
      @Nullable MirrorCommit newest,
      Optional<String> damage) {
    this.context = context;
    this.cache = cache;
    this.folder = folder;
    this.mode = mode;
    this.damage = damage;
    this.newest = newest;
    this.head = damage.isPresent() ? null : newest;
  }

  @Override
  public Optional<Cursor> cursor() {
    return Optional.ofNullable(newest)
        .map(commit -> damage.isPresent() ? commit.cursor().asOutdated() : commit.cursor());
  }

  @Override
  public Optional<String> storedLimits() {
    return Optional.ofNullable(newest).flatMap(MirrorCommit::storedLimits);
  }

  @Override
  public Optional<SideTotals> sideTotals() {
    return Optional.ofNullable(newest).flatMap(MirrorCommit::sideTotals);
  }

  @Override
  public Optional<String> damage() {
    return damage;
  }

  @Override
  public MirrorContents contents() {
    return new HudiContents(context, folder, requireNonNull(newest), damage);
  }

  @Override
  public void forEachFile(BiConsumer<Location, Optional<String>> action) {
    FileIndex index = (afterExpiry == null ? this : afterExpiry).index();
    index.forEachLive(
        (path, size) ->
            action.accept(FileLinks.locationOf(context.mirrorRoot(), path), Optional.empty()));
  }

  private FileIndex index() {
    return head == null ? new FileIndex(context.memory()) : cache.indexAt(folder, head);
  }

  private CommitPlanner planner() {
    return new CommitPlanner(context, folder, head, index());
  }

  private CommitPlan plan(Change change) {
    return planner().plan(change, cache.schemaOf(change.definition()));
  }

  @Override
  public void check(Change change) {
    try (CommitPlan plan = plan(change)) {
      new StagedCommit(context.storage().discardingWrites(), folder).stage(plan::writeTo);
    }
  }

  @Override
  public CommitOutcome commit(Change change) {
    // No upkeep is left for later: a commit runs it, since readers need what it writes.
    Supplier<CommitOutcome> commit = () -> CommitOutcome.of(() -> tryCommit(change), false);
    Storage storage = context.storage();
    // Other changes are held too often to begin a file for them.
    return (head != null && change.kind() == ChangeKind.APPEND && !change.mustRestate())
        ? storage.expecting(new StagedCommit(storage, folder).location(), commit)
        : commit.get();
  }

  private boolean tryCommit(Change change) {
    StagedCommit staged = new StagedCommit(context.storage(), folder);
    if (folder.listing().hasStagedCommit()) {
      finishForAnother(staged);
      return false;
    }
    if (head != null && folder.isUnfinished()) {
      cache.runUpkeep();
    }
    boolean hasApplied = false;
    try (CommitPlan plan = plan(change)) {
      String table = context.spec().name();
      damage.ifPresent(
          how -> LOG.warn("Table {}: the HUDI mirror is being rebuilt. {}", table, how));
      if (!plan.revivesFiles()) {
        hasApplied = apply(plan, staged);
        if (hasApplied) {
          forgetEmptiedFolders(plan);
        }
        return hasApplied;
      }
    } catch (MalformedException | StorageException problem) {
      if (!hasApplied && StorageException.isDamage(problem)) {
        // Other writers may have compacted away the files that the index is read from.
        if (folder.hasMoved()) {
          return false;
        }
        cache.wasSound = false;
      }
      throw problem;
    }
    // A replace commit hides a file for as long as it is on the timeline, even if a later commit
    // adds the file again. So the history has to go first.
    MirrorCommit expiry = expireHistory().orElse(null);
    if (expiry == null) {
      return false;
    }
    MirrorFolder now = cache.read(false);
    afterExpiry = new HudiMirrorSnapshot(context, cache, now, mode, expiry, Optional.empty());
    return now.listing().headTime().equals(expiry.time()) && afterExpiry.tryCommit(change);
  }

  /** Empty if another writer has committed first. */
  private Optional<MirrorCommit> expireHistory() {
    try (CommitPlan plan = planner().expireHistory()) {
      boolean isApplied = apply(plan, new StagedCommit(context.storage(), folder));
      return isApplied ? Optional.of(plan.commit()) : Optional.empty();
    }
  }

  /**
   * Expires the history that lists a folder which the source may have deleted. Time travel with an
   * equality filter would find no rows there, and every query needs the empty file in a folder of
   * nulls.
   */
  private void forgetEmptiedFolders(CommitPlan plan) {
    MirrorCommit commit = plan.commit();
    if (CommitPlanner.losesFolders(commit.cursor())
        && commit.config().isPartitioned()
        && plan.hasLeftEmptiedFolder()) {
      MirrorFolder now = cache.read(false);
      // A writer that has committed since does this itself.
      if (now.listing().headTime().equals(commit.time())) {
        new HudiMirrorSnapshot(context, cache, now, mode, commit, Optional.empty()).expireHistory();
      }
    }
  }

  /** Finishes another writer's staged commit, which would block all others if that writer died. */
  private void finishForAnother(StagedCommit staged) {
    try {
      staged.publish();
    } catch (StagedCommit.DamagedException problem) {
      if (mode != SyncMode.FULL) {
        throw folder.damaged(problem);
      }
      staged.discard();
    }
    cache.runUpkeep();
  }

  private boolean apply(CommitPlan plan, StagedCommit staged) {
    if (plan.isSmall()) {
      return applySmall(plan, staged);
    }
    if (!staged.stage(plan::writeTo)) {
      return false;
    }
    try {
      if (!staged.publish()) {
        return wasPublishedByAnother(plan.commit(), cache.runUpkeep());
      }
      cache.remember(plan.indexAfterCommit(), plan.commit());
      plan.guards().deleteFromEmptiedFolders(cache.runUpkeep());
      // A plain table's empty folder may be a registered partition, or about to be written.
      boolean ownsNoFolders =
          CommitPlanner.losesFolders(plan.commit().cursor())
              && context.mirrorRoot().equals(context.basePath());
      if (sideTotals().isPresent() && !ownsNoFolders) {
        // Their side files may have gone before their guards.
        Parallel.forEach(
            List.copyOf(plan.guards().emptied()),
            name -> context.sideFolder().deleteIfEmptied(context.mirrorRoot().child(name)));
      }
      return true;
    } catch (StorageException problem) {
      throw new CommitUnknownException(staged.location(), problem);
    }
  }

  private boolean applySmall(CommitPlan plan, StagedCommit staged) {
    try (SmallCommit small = new SmallCommit(folder, plan)) {
      if (!small.stage(staged)) {
        return false;
      }
      try {
        if (!small.publish()) {
          return wasPublishedByAnother(plan.commit(), cache.runUpkeep());
        }
        cache.remember(plan.indexAfterCommit(), plan.commit());
        context.expectNoMoreWrites();
        cache.runUpkeepAfter(small.written().orElse(null));
        return true;
      } catch (StorageException problem) {
        throw new CommitUnknownException(staged.location(), problem);
      }
    }
  }

  private boolean wasPublishedByAnother(MirrorCommit commit, MirrorFolder now) {
    return now.listing().timeline().commits().stream()
        .filter(file -> file.time().equals(commit.time()))
        .flatMap(
            file ->
                MirrorCommit.of(file.time(), CommitFile.read(now.storage(), file.file())).stream())
        .anyMatch(published -> published.id().equals(commit.id()));
  }
}
