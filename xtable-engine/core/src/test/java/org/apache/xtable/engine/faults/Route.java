package org.apache.xtable.engine.faults;

import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Directions;

/** A direction, and whether each version of its source needs another side file. */
record Route(Direction direction, boolean hasSideFiles) {
  private static final String SIDE_FILES = "_WITH_SIDE_FILES";

  /**
   * Side files come from row deletes or small integers towards Hudi, and from the logs of a Hudi
   * source.
   */
  static List<Route> all() {
    return Stream.concat(
            Directions.sampled().stream().map(direction -> new Route(direction, false)),
            withSideFiles().stream())
        .toList();
  }

  static List<Route> withSideFiles() {
    return Directions.sampled().stream()
        .filter(
            direction ->
                direction.source() == TableFormat.HUDI || direction.target() == TableFormat.HUDI)
        .map(direction -> new Route(direction, true))
        .toList();
  }

  static Route parse(String text) {
    return new Route(Direction.valueOf(text.replace(SIDE_FILES, "")), text.endsWith(SIDE_FILES));
  }

  @Override
  public String toString() {
    return direction + (hasSideFiles ? SIDE_FILES : "");
  }
}
