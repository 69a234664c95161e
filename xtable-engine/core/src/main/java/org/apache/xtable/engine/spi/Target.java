package org.apache.xtable.engine.spi;

import java.util.Optional;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableDefinition;

/**
 * Keeps one table's mirror in one format. It lives across syncs and may cache metadata, but must
 * check its cache against storage.
 */
public interface Target {
  /** What a quick look at a table's metadata shows. */
  enum Mark {
    /** It is no mirror. */
    NONE,
    /** It may be ours, Apache XTable's, or a source. */
    POSSIBLE,
    /** We have written to it. */
    OURS
  }

  /**
   * Reads the mirror as it is now, and writes nothing. The snapshot has no cursor if the mirror is
   * missing or Apache XTable's, or, in full mode, is damaged or has a foreign commit.
   *
   * @throws HeldException if the folder holds someone else's table, or the mirror a foreign commit
   */
  MirrorSnapshot read(SyncMode mode);

  /**
   * Tidies the mirror as last read or committed. Every sync but a dry run ends with this.
   *
   * @param isDue whether the {@link CommitOutcome} of one of this sync's commits called for upkeep
   * @return whether it may have written to a mirror that the sync has not committed to
   */
  boolean maintain(SyncMode mode, boolean isDue);

  /** The folder that holds the mirror's metadata, and nothing else. */
  Location folder();

  /** A second folder, in which readers find copies of the newest metadata files. */
  default Optional<Location> pointerFolder() {
    return Optional.empty();
  }

  /** Looks for the marks of a mirror in a few small reads, however long the history is. */
  Mark mark();

  /** Reads the mirror as it is now, for a catalog. Empty unless its newest commit is ours. */
  Optional<MirrorDescription> describe();

  /** Like {@link #describe}, as of the last {@link #read}. Not for use after a commit. */
  Optional<MirrorDescription> describeAsRead();

  /**
   * Deletes the mirror's metadata, and nothing else.
   *
   * @return false if there was no mirror
   * @throws HeldException if the metadata there is not a mirror
   */
  boolean remove();

  /**
   * Like {@link #remove}, but leaves a file behind where readers would otherwise return wrong rows
   * and not fail.
   */
  default boolean withdraw() {
    return remove();
  }

  /** Warns of the holds and limits that such a table will cause once it is written so. */
  default void foresee(TableDefinition definition, Outlook outlook) {}
}
