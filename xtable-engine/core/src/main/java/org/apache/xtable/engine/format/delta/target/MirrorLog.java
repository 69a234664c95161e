package org.apache.xtable.engine.format.delta.target;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongPredicate;
import org.apache.xtable.engine.format.delta.log.Checkpoints;
import org.apache.xtable.engine.format.delta.log.CommitChain;
import org.apache.xtable.engine.format.delta.log.CommitFile;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.LastCheckpoint;
import org.apache.xtable.engine.format.delta.log.LogListing;
import org.apache.xtable.engine.format.delta.log.WrittenCommit;
import org.apache.xtable.engine.format.delta.log.action.Metadata;
import org.apache.xtable.engine.format.delta.log.action.Protocol;
import org.apache.xtable.engine.format.delta.target.form.MirrorVectors;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** What follows a commit on a mirror's log: confirming it, checkpoints, and retention. */
final class MirrorLog {
  /**
   * Marks a commit that rebuilds a damaged log. It cannot remove the earlier files, so it is
   * correct only together with its checkpoint.
   */
  static final String STANDS_ALONE_KEY = "xtable.standsAlone";

  private static final int CHECKPOINT_INTERVAL = 10;

  /** A checkpoint costs time for every live file, so large tables get them less often. */
  private static final int LARGE_TABLE_FILES = 10_000;

  private static final int LARGE_TABLE_CHECKPOINT_INTERVAL = 100;

  /** Every reader replays all commits since the checkpoint, so large ones get it sooner. */
  private static final long BYTES_BETWEEN_CHECKPOINTS = 128 << 20;

  private final TableContext table;
  private final Storage storage;
  private final DeltaLog log;
  private final CommitChain chain;
  private final VectorIndex vectors;
  private final LastLayout lastLayout;

  /** Matches the versions known to need no checkpoint, which saves a storage call. */
  private LongPredicate isBetweenCheckpoints = version -> version < CHECKPOINT_INTERVAL;

  private @Nullable LogListing listedWithHead;

  /** The commit that this sync made last, until its upkeep. */
  private @Nullable WrittenCommit lastWritten;

  MirrorLog(TableContext table, DeltaLog log) {
    this.table = table;
    this.storage = table.storage();
    this.log = log;
    this.chain = new CommitChain(log);
    this.vectors = new VectorIndex(log);
    this.lastLayout = new LastLayout(table);
  }

  static boolean standsAlone(CommitFile commit) {
    return commit.commitInfo().parameter(STANDS_ALONE_KEY).isPresent();
  }

  LastLayout lastLayout() {
    return lastLayout;
  }

  VectorIndex vectors() {
    return vectors;
  }

  /**
   * Reads the newest version, and at the same time lists the log if its chain has to be checked.
   */
  Optional<DeltaSnapshot> head() {
    listedWithHead = null;
    if (!chain.mayBreak()) {
      return log.head();
    }
    AtomicReference<Optional<DeltaSnapshot>> head = new AtomicReference<>(Optional.empty());
    storage.atOnce(() -> head.set(log.head()), () -> listedWithHead = log.list());
    return requireNonNull(head.get());
  }

  /** Whether readers would get other files than the cursor of the {@link #head} stands for. */
  boolean needsRepair(DeltaSnapshot head) {
    boolean lacksCheckpoint =
        head.commit().filter(MirrorLog::standsAlone).isPresent()
            && !storage.exists(log.folder().checkpoint(head.version()));
    LogListing listing = listedWithHead;
    listedWithHead = null;
    // Only a listing that ends with the head shows all of its chain.
    boolean isAtHand = listing != null && listing.latestVersion() == head.version();
    return lacksCheckpoint
        || (isAtHand ? chain.isBroken(requireNonNull(listing)) : chain.isBroken());
  }

  /**
   * Holds the mirror if a newer release wrote its newest commit. The log may then only look
   * damaged, and must not be rebuilt.
   */
  void requireKnownRelease() {
    StorageException.unlessDamaged(
        () ->
            Optional.ofNullable(log.list().commits().lastEntry())
                .flatMap(
                    newest ->
                        CommitFile.read(storage, newest.getValue()).commitInfo().parsedCursor()));
  }

  /**
   * Deletes a new commit again, and returns false, if its parent is gone. Its version number was
   * then free only because retention, or the removal of the table, had deleted the real commit.
   */
  boolean confirm(Optional<DeltaSnapshot> parent, WrittenCommit written, boolean standsAlone) {
    long version = written.version();
    Optional<FileInfo> parentFile = parent.flatMap(DeltaSnapshot::commit).map(CommitFile::file);
    if (parentFile.map(this::isGone).orElseGet(() -> precedesGap(version))) {
      storage.delete(log.folder().commit(version));
      log.forget();
      return false;
    }
    if (standsAlone) {
      CommitFile commit = CommitFile.read(storage, storage.require(log.folder().commit(version)));
      Protocol protocol = commit.protocol().orElseGet(() -> parent.orElseThrow().protocol());
      Metadata metadata = commit.metadata().orElseGet(() -> parent.orElseThrow().metadata());
      DeltaSnapshot snapshot = DeltaSnapshot.of(version, protocol, metadata, commit);
      Checkpoints.write(log, snapshot, commit::forEachAdd);
      log.forget();
    } else {
      lastWritten = written;
      // Where writes can be lost, only a commit's bytes tell whose it is.
      log.wrote(version, chain.mayBreak() ? null : written.asDated(log).orElse(null));
    }
    return true;
  }

  private boolean isGone(FileInfo parent) {
    return storage.find(parent.location()).filter(file -> file.size() == parent.size()).isEmpty();
  }

  /** For a commit with no parent: whether later commits lie beyond a gap that retention left. */
  private boolean precedesGap(long version) {
    return log.list().commits().higherKey(version) != null
        && !storage.exists(log.folder().commit(version + 1));
  }

  void maintain() {
    WrittenCommit written = lastWritten;
    lastWritten = null;
    if (written != null && !mayCheckpointBeDue(written.version(), written.size())) {
      return;
    }
    Optional<DeltaSnapshot> head = log.head().filter(DeltaSnapshot::isOurMirror);
    if (head.isPresent() && isCheckpointDue(head.get())) {
      Checkpoints.write(
          log,
          head.get(),
          action -> {
            log.forEachAdd(head.get().version(), action);
            // A checkpoint would hide a lost write, and make its wrong list of files permanent.
            if (chain.isBroken()) {
              throw new CannotSyncException(
                  "A paused writer has replaced a commit in " + log.folder().location());
            }
          });
      expire(head.get());
      MirrorVectors.postdate(table, head.get());
    }
  }

  private boolean isCheckpointDue(DeltaSnapshot head) {
    long version = head.version();
    long commitBytes = head.commit().map(commit -> commit.file().size()).orElse(0L);
    if (!mayCheckpointBeDue(version, commitBytes)) {
      return false;
    }
    LastCheckpoint last = LastCheckpoint.read(log);
    int interval =
        last.actionCount() > LARGE_TABLE_FILES
            ? LARGE_TABLE_CHECKPOINT_INTERVAL
            : CHECKPOINT_INTERVAL;
    long lastVersion = last.version();
    isBetweenCheckpoints = other -> other >= lastVersion && other < lastVersion + interval;
    return version - lastVersion >= Math.min(interval, commitsThatFit(commitBytes));
  }

  private boolean mayCheckpointBeDue(long version, long commitBytes) {
    return commitsThatFit(commitBytes) < LARGE_TABLE_CHECKPOINT_INTERVAL
        || !isBetweenCheckpoints.test(version);
  }

  private static long commitsThatFit(long commitBytes) {
    return BYTES_BETWEEN_CHECKPOINTS / (commitBytes + 1) + 1;
  }

  /** Deletes what lies before the newest checkpoint that all retained versions can start from. */
  private void expire(DeltaSnapshot head) {
    LogListing listing = log.list();
    storage.deleteLeftovers(listing.allFiles());
    Long oldestKept =
        listing.checkpoints().floorKey(head.version() - table.spec().retainedVersions() + 1);
    if (oldestKept == null) {
      return;
    }
    MirrorVectors.deleteUnneeded(table, log, listing, oldestKept);
    // The oldest commits go first, because DeltaLog relies on that order.
    List<FileInfo> expired = new ArrayList<>(listing.commits().headMap(oldestKept).values());
    listing.checkpoints().headMap(oldestKept).values().forEach(expired::addAll);
    expired.forEach(file -> storage.delete(file.location()));
  }
}
