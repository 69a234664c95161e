package org.apache.xtable.engine.spi;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.TableDefinition;

/**
 * One committed version of a source. Making one is cheap; any method but {@link #position} may read
 * storage, and may throw {@link HeldException}.
 */
public interface SourceVersion {
  Position position();

  TableDefinition definition();

  /** When this became the source's current version. It reads nothing, and is empty if unknown. */
  default Optional<Instant> commitTime() {
    return Optional.empty();
  }

  /** Streams the live files. May be called more than once. */
  void forEachFile(Consumer<DataFile> action);

  /**
   * The commits that lead from an earlier position of the same table to this version, oldest first.
   * Empty if that position is not an ancestor or the history is gone, in which case file lists are
   * compared.
   */
  Optional<List<SourceCommit>> commitsSince(Position earlier);

  /**
   * Whether a path of an earlier version may now hold other rows, which no comparison of paths
   * would show. Formats with a log never reuse a path.
   */
  default boolean mayHaveReplacedFilesSince(Position earlier) {
    return false;
  }

  /** The version before this one, while the source can still read it. */
  Optional<SourceVersion> previous();

  default History history() {
    return History.NONE;
  }

  /**
   * Whether this version is known to be older than a position. That happens when a caller names an
   * Iceberg metadata file that is no longer current, or a Delta table by its path alone though a
   * catalog manages its commits.
   */
  default boolean isBehind(Position position) {
    return false;
  }

  /**
   * Resolves the deletes by key that this version's files have, for one mirror. Making it is cheap.
   *
   * @param position the mirror's, or empty if what the mirror holds cannot be trusted
   */
  default DeleteResolver deleteResolver(
      DeleteResolver.Mirrored mirror, Optional<Position> position) {
    return DeleteResolver.NONE;
  }
}
