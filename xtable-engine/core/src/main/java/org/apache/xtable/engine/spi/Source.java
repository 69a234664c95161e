package org.apache.xtable.engine.spi;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;

/**
 * Reads one table in its own format, and never changes it. It lives across syncs and may cache
 * metadata, but must check its cache against storage.
 */
public interface Source {
  /**
   * Whether the folder holds a table of this format that is not a mirror, ours or Apache XTable's.
   */
  boolean exists();

  /** Tells where the mirrors are as a sync begins, for a source whose versions have no log. */
  default void beforeHead(Collection<Cursor> mirrors) {}

  /**
   * Tells that a mirror has committed the head as last read. Such a source may then leave a
   * shortcut beside the mirrors.
   */
  default void afterMirroring() {}

  /** Whether a writer may be about to delete or rename the folders of the table's partitions. */
  default boolean isBeingWritten() {
    return false;
  }

  /**
   * The current version, or empty when the folder holds no table of this format.
   *
   * @throws HeldException if no version can be read, as when the table is itself a mirror
   */
  Optional<SourceVersion> head(SyncRequest request);

  /**
   * Says why a mirror of this version may be behind, though the head as last read is no later. It
   * reads nothing.
   */
  default Optional<String> doubtAbout(String version) {
    return Optional.empty();
  }

  /** Whether the table that a position came from is still there, neither dropped nor replaced. */
  boolean stillExists(Position position);

  /** The table's properties at the head as last read. None for a format that keeps none. */
  default Map<String, String> lastProperties() {
    return Map.of();
  }

  /** Reads them anew, which takes no call to storage for a format that keeps none. */
  default Map<String, String> properties(SyncRequest request) {
    return Map.of();
  }

  /**
   * Writes the SQL of remedies, for the head as last read. Empty if Spark SQL cannot reach the
   * table.
   */
  default Optional<Statements> statements(SyncRequest request) {
    return Optional.empty();
  }

  /**
   * The folder for the mirrors, if they would break the source's readers in the table's own. It
   * reads nothing once the table has been looked at.
   */
  default Optional<Location> shelter() {
    return Optional.empty();
  }

  /** Says what the table's writers will do, by its settings at the head as last read. */
  default void foresee(Outlook outlook) {}

  /**
   * Holds a mirror that would share a folder with what the table's own writers keep, by its
   * settings at the head as last read. It reads nothing.
   */
  default void requireUnclaimed(Location mirrorFolder) {}
}
