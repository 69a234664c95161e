package org.apache.xtable.engine.sync;

import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.model.HeldException;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.storage.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses how to take a mirror to its source's head, or as near to it as its format allows. */
final class CatchUp {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUp.class);

  /** Each older version that is tried costs a comparison. */
  private static final int MAX_OLDER_VERSIONS = 50;

  private final MirrorWriter mirror;
  private final HeldVersions heldVersions;
  private final SyncMode mode;

  CatchUp(MirrorWriter mirror, HeldVersions heldVersions, SyncMode mode) {
    this.mirror = mirror;
    this.heldVersions = heldVersions;
    this.mode = mode;
  }

  /** Returns why the head is held, if it is. */
  Optional<HeldException> to(SourceVersion head) {
    if (mode == SyncMode.FULL) {
      heldVersions.clear();
    } else if (hasReached(head)) {
      heldVersions.clear();
      return Optional.empty();
    }
    if (heldVersions.isEmpty() && applyBacklog(head)) {
      return Optional.empty();
    }
    Optional<HeldException> held = compare(head, false);
    if (held.isEmpty()) {
      heldVersions.clear();
    } else if (!heldVersions.wasSearchedFrom(head, mirror.cursor())) {
      holdAtNewestBefore(head);
      heldVersions.searchedFrom(head, mirror.cursor());
    }
    return held;
  }

  private boolean hasReached(SourceVersion version) {
    return mirror
        .resumePosition(version)
        .filter(at -> at.equals(version.position()) || version.isBehind(at))
        .isPresent();
  }

  /** Returns false if the commits cannot be applied one by one, though some may have been. */
  private boolean applyBacklog(SourceVersion head) {
    try {
      Optional<List<SourceCommit>> backlog =
          mirror.resumePosition(head).flatMap(head::commitsSince);
      backlog.ifPresent(mirror::apply);
      return backlog.isPresent() && mirror.isAt(head);
    } catch (HeldException held) {
      // A later commit may have removed the cause.
      return false;
    } catch (RuntimeException problem) {
      // The source may have cleaned up the files of commits in between.
      requireMissingFile(problem);
      return false;
    }
  }

  private void holdAtNewestBefore(SourceVersion head) {
    try {
      Optional<SourceVersion> older = head.previous();
      for (int tried = 0; tried < MAX_OLDER_VERSIONS && older.isPresent(); tried++) {
        if (hasReached(older.get())
            || heldVersions.wasSearchedFrom(older.get(), mirror.cursor())
            || compare(older.get(), true).isEmpty()) {
          return;
        }
        older = older.get().previous();
      }
    } catch (HeldException held) {
      LOG.debug("No older version can be read", held);
    } catch (RuntimeException problem) {
      requireMissingFile(problem);
    }
  }

  private Optional<HeldException> compare(SourceVersion version, boolean mayBeCleaned) {
    Optional<HeldException> known = heldVersions.reasonFor(version);
    if (known.isPresent()) {
      return known;
    }
    try {
      mirror.applyComparison(version, mayBeCleaned);
      return Optional.empty();
    } catch (HeldException held) {
      heldVersions.add(version, held);
      return Optional.of(held);
    }
  }

  private static void requireMissingFile(RuntimeException problem) {
    if (!StorageException.isMissingFile(problem)) {
      throw problem;
    }
    LOG.debug("A file of an older version is gone", problem);
  }
}
