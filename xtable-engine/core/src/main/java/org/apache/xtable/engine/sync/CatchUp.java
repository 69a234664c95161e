package org.apache.xtable.engine.sync;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.memory.TooLargeException;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.sync.change.Fold;
import org.apache.xtable.engine.sync.change.Version;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses how to take a mirror to its source's head, or as near to it as its format allows. */
final class CatchUp {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUp.class);

  /** Each older version that is tried costs a comparison of all files, hence the limit. */
  private static final int MAX_OLDER_VERSIONS = 50;

  private final MirrorWriter mirror;
  private final HeldVersions heldVersions;
  private final SyncMode mode;

  CatchUp(MirrorWriter mirror, HeldVersions heldVersions, SyncMode mode) {
    this.mirror = mirror;
    this.heldVersions = heldVersions;
    this.mode = mode;
  }

  /**
   * Tries the backlog, then a comparison, then older versions. Returns the hold, if there is one.
   */
  Optional<HeldException> to(Version head) {
    if (mode == SyncMode.FULL) {
      heldVersions.clear();
    } else if (hasReached(head) || mirror.positionIn(head).filter(head::isBehind).isPresent()) {
      heldVersions.clear();
      // A setting such as retainedVersions changes no entry, and only a commit can store it.
      boolean storesSettings =
          mirror.isAt(head) && mirror.lacksGivenSettings() && !mirror.isDryRun();
      return storesSettings ? compare(head, false) : Optional.empty();
    }
    mirror.requireSameZoneAsEarlierRelease();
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

  private boolean hasReached(Version version) {
    return mirror
        .resumePosition(version)
        .filter(at -> at.equals(version.position()) || version.isBehind(at))
        .isPresent();
  }

  /** Returns false if the commits cannot be applied one by one, though some may have been. */
  private boolean applyBacklog(Version head) {
    try {
      restateBeforeRewrites(head);
      Optional<List<Fold>> backlog =
          mirror
              .resumePosition(head)
              .filter(at -> mirror.canFollowCommits())
              .flatMap(head::backlogSince);
      backlog.ifPresent(mirror::apply);
      return backlog.isPresent() && mirror.isAt(head);
    } catch (HeldException held) {
      // A later commit may have removed the cause of the hold, which a comparison will show.
      return false;
    } catch (TooLargeException tooLarge) {
      LOG.debug("A commit does not fit in memory, which a comparison does not need", tooLarge);
      return false;
    } catch (RuntimeException problem) {
      // Files that the commits in between added may be deleted by now. A comparison skips them.
      requireMissingFile(problem);
      return false;
    }
  }

  /**
   * If a mirror has to be restated and its source has compacted files since, restates it at its own
   * version first. Going straight to the head would show the compaction as an overwrite, and an
   * overwrite ends every stream that reads the mirror.
   */
  private void restateBeforeRewrites(Version head) {
    if (mirror.isDryRun() || mirror.resumePosition(head).isPresent()) {
      return;
    }
    try {
      if (mirror
          .positionIn(head)
          .filter(at -> !at.equals(head.position()))
          .filter(head::hasRewriteSince)
          .isPresent()) {
        versionOfMirror(head).ifPresent(version -> mirror.applyComparison(version, true));
      }
    } catch (MalformedException damage) {
      LOG.debug("The way to the head is damaged, which a restatement can do without", damage);
    }
  }

  private void holdAtNewestBefore(Version head) {
    if (settleBefore(head, older -> !wouldGoBack(head, older))
        || mirror.resumePosition(head).isPresent()) {
      return;
    }
    Optional<Version> own = ifReadable(() -> versionOfMirror(head));
    if (ifReadable(() -> own.filter(version -> compare(version, true).isEmpty())).isPresent()) {
      return;
    }
    // An earlier release mirrored a version that we now know cannot be exact. Go back to an older
    // one, or withdraw the mirror if there is none.
    if (mirror.isRefutedByAHold() && !settleBefore(own.orElse(head), older -> true)) {
      mirror.withdraw();
    }
  }

  /**
   * Walks back from a version, and commits the first one that is not held. Returns whether the
   * mirror ended at such a version.
   */
  private boolean settleBefore(Version start, Predicate<Version> isAllowed) {
    return ifReadable(
            () -> {
              Optional<Version> older = start.previous();
              for (int tried = 0; tried < MAX_OLDER_VERSIONS && older.isPresent(); tried++) {
                Version version = older.get();
                if (hasReached(version) || heldVersions.wasSearchedFrom(version, mirror.cursor())) {
                  return older;
                }
                if (!isAllowed.test(version)) {
                  break;
                }
                if (compare(version, true).isEmpty()) {
                  return older;
                }
                older = version.previous();
              }
              return Optional.empty();
            })
        .isPresent();
  }

  /**
   * Whether the older version comes before the mirror's own. A mirror goes back only if its source
   * was rolled back.
   */
  private boolean wouldGoBack(Version head, Version older) {
    return mirror
        .positionIn(head)
        .filter(at -> older.isBehind(at) || (!older.descendsFrom(at) && head.descendsFrom(at)))
        .isPresent();
  }

  private Optional<Version> versionOfMirror(Version head) {
    return mirror.positionIn(head).filter(head::descendsFrom).flatMap(head::ancestorAt);
  }

  private static Optional<Version> ifReadable(Supplier<Optional<Version>> older) {
    try {
      return older.get();
    } catch (HeldException held) {
      LOG.debug("No older version can be read", held);
    } catch (RuntimeException problem) {
      requireMissingFile(problem);
    }
    return Optional.empty();
  }

  private Optional<HeldException> compare(Version version, boolean mayBeCleaned) {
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
