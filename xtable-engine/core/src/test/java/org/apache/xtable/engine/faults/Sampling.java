package org.apache.xtable.engine.faults;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Chooses the part of a slow sweep that one build runs. CI takes the seed from the commit, so the
 * parts take turns.
 */
final class Sampling {
  static final boolean EXHAUSTIVE = Boolean.getBoolean("xtable.exhaustive");
  static final long SEED = Long.getLong("xtable.seed", 1);

  private Sampling() {}

  /** Every {@code stride}-th index below the count, or in an exhaustive build all of them. */
  static List<Integer> indexes(String sweep, int count, int stride) {
    int step = EXHAUSTIVE ? 1 : Math.min(stride, count);
    int offset = Math.floorMod(SEED, step);
    System.out.printf(
        "%s: one in %d of %d, from offset %d (-Dxtable.seed=%d)%n",
        sweep, step, count, offset, SEED);
    return IntStream.range(0, count).filter(index -> index % step == offset).boxed().toList();
  }
}
