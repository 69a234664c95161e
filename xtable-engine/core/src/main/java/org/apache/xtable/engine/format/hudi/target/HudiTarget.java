package org.apache.xtable.engine.format.hudi.target;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.format.hudi.target.index.FileIndex;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.CommitOutcome;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorContents;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a Hudi mirror: a copy-on-write table whose metadata table lists the source's files. It
 * writes Hudi's files itself, since Hudi's write client neither excludes other processes nor keeps
 * to {@link Storage}.
 */
public final class HudiTarget implements Target {
  private static final Logger LOG = LoggerFactory.getLogger(HudiTarget.class);

  private final TableContext context;
  private final Location location;
  private @Nullable MirrorFolder folder;
  private @Nullable FileIndex index;
  private boolean upkeepIsDone;
  private boolean wasSound;

  public HudiTarget(TableContext context) {
    this.context = context;
    this.location = context.mirrorRoot().child(TableProperties.METADATA_FOLDER);
  }

  @Override
  public MirrorSnapshot read(SyncMode mode) {
    MirrorFolder current = look(mode == SyncMode.FULL ? null : folder);
    current.requireNoForeignTable();
    if (mode != SyncMode.FULL) {
      if (!current.listing().hasStagedCommit() && !current.hasDamagedHead()) {
        current.requireReadableHead();
      }
      current.requireNoForeignCommit();
    }
    if (mode != SyncMode.FULL && current.hasDamagedHead() && !current.listing().hasStagedCommit()) {
      String damage =
          current.listing().head().orElseThrow().file().location() + " is cut or malformed.";
      return new HudiMirrorSnapshot(
          current, current.commitBeforeHead().orElse(null), mode, Optional.of(damage));
    }
    Optional<MirrorCommit> head =
        current.trustedHead().filter(commit -> mode != SyncMode.FULL || isIntact(current, commit));
    if (head.filter(commit -> Forks.existAt(current, commit)).isPresent()) {
      LOG.warn(
          "Table {}: the HUDI mirror has lost a write, and has to be rebuilt",
          context.spec().name());
      head = Optional.empty();
    }
    return new HudiMirrorSnapshot(
        current, head.orElse(null), mode, head.flatMap(commit -> damageIn(current, commit, mode)));
  }

  /**
   * A local disk is where a power cut shortens files, and where calls cost next to nothing. On
   * other stores, each driver checks the metadata table once.
   */
  private Optional<String> damageIn(MirrorFolder current, MirrorCommit head, SyncMode mode) {
    DamageCheck check = new DamageCheck(current, head);
    boolean isRoutine = wasSound && mode != SyncMode.FULL;
    Optional<String> damage =
        isRoutine && !context.storage().isLocal(location) ? check.quickly() : check.thoroughly();
    if (damage.isEmpty()
        && !isRoutine
        && head.sizes().isEmpty()
        && !isIntact(current, head)
        && current.isAtRestAt(head)) {
      damage = Optional.of("Some of the files in " + location + " cannot be read.");
    }
    wasSound = damage.isEmpty();
    return damage;
  }

  private MirrorFolder look(@Nullable MirrorFolder earlier) {
    upkeepIsDone = false;
    folder = MirrorFolder.read(context.storage(), location, earlier);
    return folder;
  }

  private boolean isIntact(MirrorFolder current, MirrorCommit head) {
    index = null;
    try {
      String expectedParent = null;
      for (TimelineFile file : current.retainedCommits(head)) {
        CommitMetadata metadata = CommitMetadata.read(context.storage(), file.file());
        MirrorCommit commit = MirrorCommit.of(file.time(), metadata).orElse(null);
        if (commit == null) {
          return false;
        }
        boolean follows =
            expectedParent == null
                ? commit.time().equals(head.compaction().retainedFrom())
                : commit.parent().equals(expectedParent);
        if (!follows) {
          return false;
        }
        expectedParent = commit.time();
      }
      index = FileIndex.load(current, head, context.memory());
      return true;
    } catch (RuntimeException problem) {
      if (!StorageException.isDamage(problem)) {
        throw problem;
      }
      LOG.debug("The Hudi mirror of {} is damaged", context.spec().name(), problem);
      return false;
    }
  }

  @Override
  public Location folder() {
    return location;
  }

  @Override
  public Mark mark() {
    String properties =
        context.storage().readText(location.child(TableProperties.FILE_NAME)).orElse("");
    // No mirror has Hudi's meta columns, since it adds nothing to the source's files.
    if (properties.lines().noneMatch("hoodie.populate.meta.fields=false"::equals)) {
      return Mark.NONE;
    }
    return properties.lines().anyMatch("xtable.mirror=true"::equals) ? Mark.OURS : Mark.POSSIBLE;
  }

  @Override
  public boolean maintain(SyncMode mode, boolean isDue) {
    if (folder == null || upkeepIsDone || !new Upkeep(folder).isDue()) {
      return false;
    }
    keepUp();
    return true;
  }

  /** Looks again first: what was read may be stale by now, and upkeep deletes. */
  private MirrorFolder keepUp() {
    MirrorFolder now = look(folder);
    new Upkeep(now).run();
    upkeepIsDone = true;
    return now;
  }

  @Override
  public Optional<MirrorDescription> describe() {
    MirrorFolder current = look(folder);
    return current
        .trustedHead()
        .map(
            head ->
                MirrorDescription.ofHudi(
                    head.time(),
                    head.fields(),
                    head.config().partitionColumns(),
                    () ->
                        new HudiMirrorSnapshot(
                                current, head, SyncMode.INCREMENTAL, Optional.empty())
                            .files()
                            .livePartitions(context.mirrorRoot()),
                    location));
  }

  @Override
  public boolean remove() {
    boolean existed = withdraw();
    GuardFiles.deleteAll(context.storage(), context.mirrorRoot());
    if (existed) {
      context.storage().deleteTree(location);
    }
    return existed;
  }

  /**
   * Leaves only properties that readers refuse. Hive's reader takes a folder with no {@code
   * .hoodie} for a table of all of its files.
   */
  @Override
  public boolean withdraw() {
    MirrorFolder current = look(null);
    current.requireNoForeignTable();
    folder = null;
    index = null;
    if (current.listing().isEmpty()) {
      return false;
    }
    // Readers are stopped first, so that none meets half a table.
    Location properties = location.child(TableProperties.FILE_NAME);
    if (current.properties().isPresent()) {
      MirrorConfig config = MirrorConfig.named(context.spec(), current.properties());
      context.storage().replace(properties, config.propertiesDuringRebuild()::writeTo);
    }
    for (FileInfo child : current.listing().files().values()) {
      if (!child.location().equals(properties)) {
        context.storage().deleteTree(child.location());
      }
    }
    return true;
  }

  private final class HudiMirrorSnapshot implements MirrorSnapshot {
    private final MirrorFolder read;

    /** The commit that tells the mirror's version. */
    private final @Nullable MirrorCommit named;

    /** The same, unless the mirror is damaged and has to be rebuilt. */
    private final @Nullable MirrorCommit head;

    private final SyncMode mode;
    private final Optional<String> damage;

    /**
     * Has the same live files, once a commit has expired the history that this one was read from.
     */
    private @Nullable HudiMirrorSnapshot afterExpiry;

    HudiMirrorSnapshot(
        MirrorFolder read, @Nullable MirrorCommit named, SyncMode mode, Optional<String> damage) {
      this.read = read;
      this.named = named;
      this.head = damage.isPresent() ? null : named;
      this.damage = damage;
      this.mode = mode;
    }

    @Override
    public Optional<Cursor> cursor() {
      return Optional.ofNullable(named)
          .map(commit -> damage.isPresent() ? commit.cursor().asOutdated() : commit.cursor());
    }

    @Override
    public MirrorContents contents() {
      return new HudiContents(context, read, requireNonNull(named), damage);
    }

    @Override
    public void forEachFile(BiConsumer<Location, Optional<String>> action) {
      (afterExpiry == null ? this : afterExpiry)
          .files()
          .entries()
          .forEach(
              (path, entry) -> {
                if (entry.isLive()) {
                  action.accept(context.mirrorRoot().child(path), Optional.empty());
                }
              });
    }

    private FileIndex files() {
      if (head == null) {
        return new FileIndex(MirrorCommit.NO_PARENT);
      }
      if (index == null || !index.time().equals(head.time())) {
        try {
          index = FileIndex.load(read, head, context.memory());
        } catch (RuntimeException problem) {
          throw StorageException.isDamage(problem) ? read.damaged(problem) : problem;
        }
      }
      return index;
    }

    private CommitPlanner planner() {
      return new CommitPlanner(context, read, head, files());
    }

    @Override
    public void check(Change change) {
      new StagedCommit(context.storage().discardingWrites(), location, read.listing().headTime())
          .stage(planner().plan(change));
    }

    @Override
    public CommitOutcome commit(Change change) {
      return CommitOutcome.of(() -> tryCommit(change), false);
    }

    private boolean tryCommit(Change change) {
      StagedCommit staged =
          new StagedCommit(context.storage(), location, read.listing().headTime());
      if (read.listing().hasStagedCommit()) {
        finishForAnother(staged);
        return false;
      }
      if (head != null && read.isUnfinished()) {
        keepUp();
      }
      try {
        files();
      } catch (MalformedException unreadable) {
        // Other writers may have compacted what this one was about to read.
        if (read.hasMoved()) {
          return false;
        }
        throw unreadable;
      }
      CommitPlan plan = planner().plan(change);
      damage.ifPresent(
          found ->
              LOG.warn(
                  "Table {}: the HUDI mirror is being rebuilt. {}", context.spec().name(), found));
      if (!plan.revivesFiles()) {
        return apply(plan, staged);
      }
      // A replace commit hides a file for as long as it is on the timeline, even if it comes back.
      CommitPlan expiry = planner().expireHistory();
      if (!apply(expiry, staged)) {
        return false;
      }
      MirrorFolder expired = look(folder);
      afterExpiry = new HudiMirrorSnapshot(expired, expiry.commit(), mode, Optional.empty());
      return expired.listing().headTime().equals(expiry.commit().time())
          && afterExpiry.tryCommit(change);
    }

    /** The writer that staged the commit may be dead, and nothing can pass its commit. */
    private void finishForAnother(StagedCommit staged) {
      try {
        staged.publish();
      } catch (StagedCommit.DamagedException problem) {
        if (mode != SyncMode.FULL) {
          throw read.damaged(problem);
        }
        staged.discard();
      }
      keepUp();
    }

    private boolean apply(CommitPlan plan, StagedCommit staged) {
      if (!staged.stage(plan)) {
        return false;
      }
      try {
        boolean published = staged.publish();
        if (published) {
          index = plan.indexAfterCommit();
        }
        MirrorFolder now = keepUp();
        if (published) {
          plan.guards().deleteFromEmptiedFolders(now, plan.commit());
        }
        return published || wasPublishedByAnother(plan.commit(), now);
      } catch (StorageException problem) {
        throw new CommitUnknownException(staged.location(), problem);
      }
    }

    private boolean wasPublishedByAnother(MirrorCommit commit, MirrorFolder now) {
      return now.listing().timeline().commits().stream()
          .filter(file -> file.time().equals(commit.time()))
          .map(file -> CommitMetadata.read(context.storage(), file.file()))
          .anyMatch(
              metadata -> metadata.extra(Cursor.KEY).equals(Optional.of(commit.cursor().toJson())));
    }
  }
}
