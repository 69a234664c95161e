package org.apache.xtable.engine.spi;

import java.util.Optional;
import org.apache.xtable.engine.api.SyncMode;

/**
 * Keeps one table's mirror in one format. It lives across syncs; whatever it remembers is a
 * shortcut that it checks against storage.
 */
public interface Target {
  /**
   * Reads the mirror as it is now, and writes nothing. A mirror that does not exist, or that Apache
   * XTable wrote, has no cursor. In full mode, neither has one that is damaged or that something
   * else committed to.
   *
   * @throws HeldException if the folder holds someone else's table, or the mirror a foreign commit
   */
  MirrorSnapshot read(SyncMode mode);

  /**
   * Does the upkeep that is due on the mirror as last read or committed. Ends every real sync.
   *
   * @return false if it is sure to have written nothing
   */
  boolean maintain();

  /** Reads the mirror as it is now, for a catalog. Empty unless its newest commit is ours. */
  Optional<MirrorDescription> describe();

  /**
   * Deletes the mirror's metadata, and nothing else.
   *
   * @return false if there was no mirror
   * @throws HeldException if the metadata there is not a mirror
   */
  boolean remove();

  /** Like {@link #remove}, but leaves whatever it takes for readers to fail loudly. */
  default boolean withdraw() {
    return remove();
  }
}
