package org.apache.xtable.engine.format.iceberg.equality;

import java.util.function.Supplier;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Says that a data file was live in an earlier snapshot, and still has all its equality deletes.
 */
public final class Continuity {
  private final long sequenceNumber;
  private final Supplier<Roaring64NavigableMap> replacedPositions;

  /**
   * Describes the earlier snapshot.
   *
   * @param replacedPositions reads those of the file's position deletes that no longer apply
   */
  public Continuity(long sequenceNumber, Supplier<Roaring64NavigableMap> replacedPositions) {
    this.sequenceNumber = sequenceNumber;
    this.replacedPositions = replacedPositions;
  }

  /** Whether every row that was deleted at a sequence number is deleted now too. */
  boolean keepsDeletesOf(long earlier, Supplier<Roaring64NavigableMap> presentPositions) {
    if (earlier != sequenceNumber) {
      return false;
    }
    Roaring64NavigableMap lost = replacedPositions.get();
    if (!lost.isEmpty()) {
      lost.andNot(presentPositions.get());
    }
    return lost.isEmpty();
  }
}
