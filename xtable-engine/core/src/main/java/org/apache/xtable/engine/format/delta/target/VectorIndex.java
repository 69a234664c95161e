package org.apache.xtable.engine.format.delta.target;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.xtable.engine.format.delta.log.CommitFile;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/**
 * The add actions of a mirror's files that have deletion vectors. A remove action has to repeat the
 * vector of the add that it cancels. The log is read once, and then followed commit by commit.
 */
final class VectorIndex {
  /** The memory account counts in paths, and an action takes about as much as this many. */
  private static final long PATHS_PER_ACTION = 5;

  private final DeltaLog log;
  private final Map<Location, AddFile> adds = new HashMap<>();

  /** The files that have no vector. Null until a source with deletes by key asks about one. */
  private @Nullable Set<Location> wholeFiles;

  private @Nullable DeltaSnapshot followed;

  /** The version that the map is complete for, or null if the log has to be read again. */
  private @Nullable DeltaSnapshot indexed;

  VectorIndex(DeltaLog log) {
    this.log = log;
  }

  /** The action of a file that has a vector in the version last given to {@link #follow}. */
  Optional<AddFile> find(Location file) {
    if (indexed == null) {
      log.forEachBareAdd(requireNonNull(followed).version(), this::put);
      indexed = followed;
    }
    return Optional.ofNullable(adds.get(file));
  }

  /** Whether the version has the file, with or without a vector. */
  boolean isLive(Location file) {
    if (wholeFiles == null) {
      wholeFiles = new HashSet<>();
      clear();
    }
    return find(file).isPresent() || wholeFiles.contains(file);
  }

  private void clear() {
    indexed = null;
    adds.clear();
    if (wholeFiles != null) {
      wholeFiles.clear();
    }
  }

  /**
   * Moves to a version. If the commits up to it are not remembered, the next lookup reads the whole
   * log.
   */
  void follow(DeltaSnapshot head) {
    Optional<List<CommitFile>> commits =
        Optional.ofNullable(indexed)
            .flatMap(from -> log.rememberedCommits(from, head))
            .filter(all -> all.stream().noneMatch(MirrorLog::standsAlone));
    indexed = null;
    followed = head;
    if (wholeFiles == null && !head.hasFeature(DeltaFeatures.DELETION_VECTORS)) {
      adds.clear();
      indexed = head;
    } else if (commits.isPresent()) {
      for (CommitFile commit : commits.get()) {
        commit.forEachRemove(remove -> forget(log.locate(remove)));
        commit.forEachAdd(this::put);
      }
      indexed = head;
    } else {
      clear();
    }
  }

  private void forget(Location file) {
    adds.remove(file);
    if (wholeFiles != null) {
      wholeFiles.remove(file);
    }
  }

  private void put(AddFile add) {
    if (add.vector().isPresent()) {
      log.storage().memory().keepFiles(this, PATHS_PER_ACTION * adds.size());
      adds.put(log.locate(add), add.trimmed());
    } else if (wholeFiles != null) {
      log.storage().memory().keepFiles(VectorIndex.class, wholeFiles.size());
      forget(log.locate(add));
      wholeFiles.add(log.locate(add));
    } else if (!adds.isEmpty()) {
      // After a lost write, a repair can add a file with no vector and not remove the old action.
      adds.remove(log.locate(add));
    }
  }
}
