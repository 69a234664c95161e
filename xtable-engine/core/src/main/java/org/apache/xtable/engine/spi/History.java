package org.apache.xtable.engine.spi;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.api.VersionPair.PartitionUnit;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Position;

/** The versions of a source that came before a given one. Positions must be of the same table. */
public interface History {
  History NONE = new History() {};

  /** Empty if the source can no longer read that version. */
  default Optional<SourceVersion> versionAt(Position earlier) {
    return Optional.empty();
  }

  /** When each later commit was made. Empty if this version does not descend from that one. */
  default Optional<List<Instant>> commitTimesSince(Position earlier) {
    return Optional.empty();
  }

  /**
   * When each of an earlier version's commits was made whose rows are only in log files, which a
   * read-optimized mirror leaves out. Empty if this version does not descend from that one.
   */
  default Optional<List<Instant>> uncompactedCommitTimes(Position earlier) {
    return Optional.of(List.of());
  }

  /** What to pass to the format's own reader to read that version. Empty if it cannot. */
  default Optional<TableVersion> addressOf(Position earlier, Location basePath) {
    return Optional.empty();
  }

  /**
   * The top-level time columns by which the source is partitioned, where its files' partitions do
   * not show that.
   */
  default Map<String, PartitionUnit> hiddenPartitioning() {
    return Map.of();
  }
}
