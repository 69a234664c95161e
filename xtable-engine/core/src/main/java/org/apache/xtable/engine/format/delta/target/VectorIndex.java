package org.apache.xtable.engine.format.delta.target;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.format.delta.log.CommitFile;
import org.apache.xtable.engine.format.delta.log.DeltaFeatures;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.action.AddFile;
import org.apache.xtable.engine.format.delta.log.action.FileAction;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.SpillMap;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/**
 * The add actions of a mirror's files that have deletion vectors. A remove action has to repeat the
 * vector of the add that it cancels. The log is read once, and then followed commit by commit.
 */
final class VectorIndex {
  private static final String NO_VECTOR = "";

  private final DeltaLog log;

  /** Each file's action as text, or else NO_VECTOR. */
  private SpillMap<String> adds;

  /** The files that have no vector are kept only once someone asks whether one is live. */
  private boolean hasAllFiles;

  private @Nullable DeltaSnapshot followed;

  /** The version that the map is complete for, or null if the log has to be read again. */
  private @Nullable DeltaSnapshot indexed;

  VectorIndex(DeltaLog log) {
    this.log = log;
    this.adds = new SpillMap<>(log.storage().memory(), Codec.TEXT);
  }

  /** The action of a file that has a vector in the version last given to {@link #follow}. */
  Optional<AddFile> find(Location file) {
    return entryOf(file).filter(text -> !text.equals(NO_VECTOR)).map(AddFile::ofText);
  }

  /** Whether the version has the file, with or without a vector. */
  boolean isLive(Location file) {
    if (!hasAllFiles) {
      hasAllFiles = true;
      clear();
    }
    return entryOf(file).isPresent();
  }

  private Optional<String> entryOf(Location file) {
    if (indexed == null) {
      log.forEachBareAdd(requireNonNull(followed).version(), this::put);
      indexed = followed;
    }
    return Optional.ofNullable(adds.get(log.keyOf(file)));
  }

  private void clear() {
    indexed = null;
    if (adds.isClosed() || !adds.isEmpty()) {
      adds.close();
      adds = new SpillMap<>(log.storage().memory(), Codec.TEXT);
    }
  }

  /**
   * Moves to a version. If the commits up to it are not remembered, the next lookup reads the whole
   * log.
   */
  void follow(DeltaSnapshot head) {
    Optional<List<CommitFile>> commits =
        Optional.ofNullable(indexed)
            .filter(from -> !adds.isClosed())
            .flatMap(from -> log.rememberedCommits(from, head))
            .filter(all -> all.stream().noneMatch(MirrorLog::standsAlone));
    indexed = null;
    followed = head;
    if (!hasAllFiles && !head.hasFeature(DeltaFeatures.DELETION_VECTORS)) {
      clear();
      indexed = head;
    } else if (commits.isPresent()) {
      for (CommitFile commit : commits.get()) {
        commit.forEachRemove(remove -> adds.remove(keyOf(remove)));
        commit.forEachAdd(this::put);
      }
      adds = adds.compacted();
      indexed = head;
    } else {
      clear();
    }
  }

  private void put(AddFile add) {
    if (add.vector().isPresent()) {
      adds.put(keyOf(add), add.toBareText());
    } else if (hasAllFiles) {
      adds.put(keyOf(add), NO_VECTOR);
    } else if (!adds.isEmpty()) {
      // After a lost write, a repair can add a file with no vector and not remove the old action.
      adds.remove(keyOf(add));
    }
  }

  private String keyOf(FileAction action) {
    return log.keyOf(log.locate(action));
  }
}
