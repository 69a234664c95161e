package org.apache.xtable.engine.testing;

import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;

/** Chooses the directions that one build's slow tests take. */
public final class Directions {
  private Directions() {}

  /**
   * A format that is only a source gets one target, which the seed picks, unless the build is
   * exhaustive.
   */
  public static List<Direction> sampled() {
    TableFormat[] targets = Engines.mirrorFormats();
    TableFormat picked = targets[Math.floorMod(Long.getLong("xtable.seed", 1), targets.length)];
    return Stream.of(Direction.values())
        .filter(
            each ->
                each.source().canBeMirror()
                    || each.target() == picked
                    || Boolean.getBoolean("xtable.exhaustive"))
        .toList();
  }
}
