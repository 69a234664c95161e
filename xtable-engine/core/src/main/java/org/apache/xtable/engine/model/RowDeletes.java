package org.apache.xtable.engine.model;

import java.util.function.Supplier;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The rows deleted from one data file, by position. */
public final class RowDeletes {
  private final String id;
  private final Supplier<Roaring64NavigableMap> positions;

  /**
   * Describes deletes without reading them.
   *
   * @param origin any text that changes whenever the deleted rows do
   */
  public RowDeletes(String origin, Supplier<Roaring64NavigableMap> positions) {
    this(positions, TextDigest.hexOf(origin));
  }

  private RowDeletes(Supplier<Roaring64NavigableMap> positions, String id) {
    this.id = id;
    this.positions = positions;
  }

  /** Describes deletes whose {@link #id} is known. */
  public static RowDeletes withId(String id, Supplier<Roaring64NavigableMap> positions) {
    return new RowDeletes(positions, id);
  }

  /** The same deletes, which keep their positions once read. Each caller gets a copy of its own. */
  public RowDeletes readingOnce() {
    Roaring64NavigableMap kept = new Roaring64NavigableMap();
    return withId(
        id,
        () -> {
          synchronized (kept) {
            if (kept.isEmpty()) {
              kept.or(readPositions());
            }
            Roaring64NavigableMap copy = new Roaring64NavigableMap();
            copy.or(kept);
            return copy;
          }
        });
  }

  /** 32 hex digits that a mirror stores, so that a comparison need not read any positions. */
  public String id() {
    return id;
  }

  /** Reads the positions, which count from 0. There is at least one. */
  public Roaring64NavigableMap readPositions() {
    return positions.get();
  }
}
