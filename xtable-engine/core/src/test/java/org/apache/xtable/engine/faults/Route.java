package org.apache.xtable.engine.faults;

import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Direction;

/** A direction, and whether each version of its source needs another side file. */
record Route(Direction direction, boolean hasSideFiles) {
  /**
   * Side files come from row deletes or small integers towards Hudi, and from the logs of a Hudi
   * source.
   */
  static List<Route> all() {
    return Stream.concat(
            Stream.of(Direction.values()).map(direction -> new Route(direction, false)),
            withSideFiles().stream())
        .toList();
  }

  static List<Route> withSideFiles() {
    return Stream.of(Direction.values())
        .filter(
            direction ->
                direction.source() == TableFormat.HUDI || direction.target() == TableFormat.HUDI)
        .map(direction -> new Route(direction, true))
        .toList();
  }

  static Route parse(String text) {
    return all().stream().filter(route -> route.toString().equals(text)).findAny().orElseThrow();
  }

  @Override
  public String toString() {
    return direction + (hasSideFiles ? "_WITH_SIDE_FILES" : "");
  }
}
