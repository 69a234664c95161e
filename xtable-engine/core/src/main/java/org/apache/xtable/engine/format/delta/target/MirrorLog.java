package org.apache.xtable.engine.format.delta.target;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.apache.xtable.engine.format.delta.log.CommitFile;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.LogListing;
import org.apache.xtable.engine.format.delta.log.action.ActionReader;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;

/** What follows a commit on a mirror's log: confirming it, checkpoints, and retention. */
public final class MirrorLog {
  /** Marks a commit that removes nothing of what came before, and so needs its checkpoint. */
  static final String STANDS_ALONE_KEY = "xtable.standsAlone";

  private static final int CHECKPOINT_INTERVAL = 10;

  /** A checkpoint costs time for every live file, so large tables get them less often. */
  private static final int LARGE_TABLE_FILES = 10_000;

  private static final int LARGE_TABLE_CHECKPOINT_INTERVAL = 100;

  /** Every reader replays all commits since the checkpoint, so large ones get it sooner. */
  private static final long BYTES_BETWEEN_CHECKPOINTS = 128 << 20;

  private static final int COMMITS_TO_RECOGNISE = 5;

  private final TableContext table;
  private final Storage storage;
  private final DeltaLog log;
  private final CommitChain chain;
  private final VectorIndex vectors;

  /** The versions that were found to need no checkpoint, which spares them a read of the hint. */
  private LongPredicate isBetweenCheckpoints = version -> version < CHECKPOINT_INTERVAL;

  MirrorLog(TableContext table, DeltaLog log) {
    this.table = table;
    this.storage = table.storage();
    this.log = log;
    this.chain = new CommitChain(storage, log);
    this.vectors = new VectorIndex(log, table.memory());
  }

  static Optional<String> cursorText(JsonNode commitInfo) {
    return Optional.ofNullable(commitInfo.path("operationParameters").path(Cursor.KEY).textValue());
  }

  static boolean standsAlone(JsonNode commitInfo) {
    return commitInfo.path("operationParameters").has(STANDS_ALONE_KEY);
  }

  VectorIndex vectors() {
    return vectors;
  }

  /** Whether readers get other files than a head's cursor stands for. */
  boolean needsRepair(DeltaSnapshot head) {
    boolean lacksCheckpoint =
        standsAlone(head.commitInfo()) && !storage.exists(log.folder().checkpoint(head.version()));
    return lacksCheckpoint || chain.isBroken();
  }

  /** Recognises our log even when it is too damaged to load. */
  public static boolean holdsOurCommits(Storage storage, DeltaLog log) {
    LogListing listing = log.list();
    Stream<FileInfo> newest =
        Stream.concat(
            listing.commits().descendingMap().values().stream().limit(COMMITS_TO_RECOGNISE),
            listing.checkpoints().descendingMap().values().stream().limit(1).flatMap(List::stream));
    return newest
        .map(file -> isOurs(storage, file))
        .flatMap(Optional::stream)
        .findFirst()
        .orElse(false);
  }

  /**
   * Holds a log that cannot be loaded, if its newest commit shows that a newer release wrote it.
   */
  void requireKnownRelease() {
    try {
      Optional.ofNullable(log.list().commits().lastEntry())
          .flatMap(newest -> cursorText(new CommitFile(storage, newest.getValue()).commitInfo()))
          .ifPresent(Cursor::parse);
    } catch (RuntimeException problem) {
      if (!StorageException.isDamage(problem)) {
        throw problem;
      }
    }
  }

  /** Empty if the file does not tell. */
  private static Optional<Boolean> isOurs(Storage storage, FileInfo file) {
    List<Boolean> verdicts = new ArrayList<>();
    try {
      ActionReader.read(
          storage,
          file,
          Set.of("commitInfo", "protocol"),
          (kind, action) ->
              verdicts.add(
                  cursorText(action).isPresent()
                      || action
                          .path("writerFeatures")
                          .toString()
                          .contains(DeltaSnapshot.MIRROR_FEATURE)));
    } catch (RuntimeException problem) {
      if (!StorageException.isDamage(problem)) {
        throw problem;
      }
    }
    return verdicts.stream().findFirst();
  }

  /**
   * Takes a new commit back if its parent is gone: its number was free only because retention, or
   * the table's removal, had cleared it.
   */
  boolean confirm(Optional<DeltaSnapshot> parent, long version, boolean standsAlone) {
    Optional<FileInfo> parentFile = parent.flatMap(DeltaSnapshot::commit).map(CommitFile::file);
    if (parentFile.map(this::isGone).orElseGet(() -> precedesGap(version))) {
      storage.delete(log.folder().commit(version));
      log.forget();
      return false;
    }
    if (standsAlone) {
      CommitFile commit = new CommitFile(storage, storage.require(log.folder().commit(version)));
      JsonNode protocol = commit.protocol().orElseGet(() -> parent.orElseThrow().protocol());
      JsonNode metadata = commit.metadata().orElseGet(() -> parent.orElseThrow().metadata());
      Checkpoints.write(
          storage,
          log.folder(),
          new DeltaSnapshot(version, protocol, metadata, commit),
          commit::forEachAdd);
      log.forget();
    }

    return true;
  }

  private boolean isGone(FileInfo parent) {
    return storage.find(parent.location()).filter(file -> file.size() == parent.size()).isEmpty();
  }

  /** The same sign for a commit that has no parent. */
  private boolean precedesGap(long version) {
    return log.list().commits().higherKey(version) != null
        && !storage.exists(log.folder().commit(version + 1));
  }

  void maintain() {
    Optional<DeltaSnapshot> head = log.head().filter(DeltaSnapshot::isOurMirror);
    if (head.isPresent() && isCheckpointDue(head.get())) {
      Checkpoints.write(
          storage,
          log.folder(),
          head.get(),
          action -> {
            log.forEachAdd(head.get().version(), action);
            // A checkpoint would hide the break, and keep its wrong files for good.
            if (chain.isBroken()) {
              throw new CannotSyncException(
                  "A paused writer has replaced a commit in " + log.folder().location());
            }
          });
      expire(head.get());
    }
  }

  private boolean isCheckpointDue(DeltaSnapshot head) {
    long version = head.version();
    long commitBytes = head.commit().map(commit -> commit.file().size()).orElse(0L);
    long commitsThatFit = BYTES_BETWEEN_CHECKPOINTS / (commitBytes + 1) + 1;
    if (commitsThatFit >= LARGE_TABLE_CHECKPOINT_INTERVAL && isBetweenCheckpoints.test(version)) {
      return false;
    }
    JsonNode last = Checkpoints.readLast(storage, log.folder());
    int interval =
        last.path("size").asLong() > LARGE_TABLE_FILES
            ? LARGE_TABLE_CHECKPOINT_INTERVAL
            : CHECKPOINT_INTERVAL;
    long lastVersion = last.path("version").asLong();
    isBetweenCheckpoints = other -> other >= lastVersion && other < lastVersion + interval;
    return version - lastVersion >= Math.min(interval, commitsThatFit);
  }

  /** Keeps the log from the newest checkpoint that leaves all retained versions readable. */
  private void expire(DeltaSnapshot head) {
    LogListing listing = log.list();
    storage.deleteLeftovers(listing.allFiles());
    Long oldestKept =
        listing.checkpoints().floorKey(head.version() - table.spec().retainedVersions() + 1);
    if (oldestKept == null) {
      return;
    }
    MirrorVectors.deleteUnneeded(table, log, oldestKept);
    // Oldest first, which readers of the log rely on.
    listing
        .commits()
        .headMap(oldestKept)
        .values()
        .forEach(commit -> storage.delete(commit.location()));
    listing.checkpoints().headMap(oldestKept).values().stream()
        .flatMap(List::stream)
        .forEach(part -> storage.delete(part.location()));
  }
}
