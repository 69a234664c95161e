package org.apache.xtable.engine.format.hudi.source;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.xtable.engine.format.hudi.table.Timeline;

/**
 * The commits that make up a version, which a cursor stores as its token. Hudi's commits may finish
 * out of order, and any may be rolled back, so no single instant identifies a version.
 */
final class CommitSet {
  /** Keeps the token small if a table is never archived. Older commits count as included. */
  private static final int MAX_LISTED = 100;

  private static final int RADIX = Character.MAX_RADIX;

  private final NavigableSet<String> times;
  private final String oldestPending;
  private final String floor;

  private CommitSet(NavigableSet<String> times, String oldestPending, String floor) {
    this.times = times;
    this.oldestPending = oldestPending;
    this.floor = floor;
  }

  static CommitSet of(Set<String> included, Timeline timeline) {
    NavigableSet<String> times = new TreeSet<>(included);
    String oldestPending =
        timeline.writeTimes().headSet(times.isEmpty() ? "" : times.last()).stream()
            .filter(time -> !times.contains(time))
            .findFirst()
            .orElse("");
    String floor = times.descendingSet().stream().skip(MAX_LISTED).findFirst().orElse("");
    if (!oldestPending.isEmpty() && oldestPending.compareTo(floor) < 0) {
      floor = oldestPending;
    }
    return new CommitSet(times.tailSet(floor, true), oldestPending, floor);
  }

  static CommitSet parse(String token) {
    String[] parts = token.split(";", -1);
    NavigableSet<String> times = new TreeSet<>();
    String previous = "";
    for (String entry : parts[2].split(",", -1)) {
      if (!entry.isEmpty()) {
        previous =
            previous.substring(0, Character.digit(entry.charAt(0), RADIX)) + entry.substring(1);
        times.add(previous);
      }
    }
    return new CommitSet(times, parts[0], parts[1]);
  }

  /** Writes each time as the length of the prefix it shares with the one before, then the rest. */
  String token() {
    List<String> entries = new ArrayList<>();
    String previous = "";
    for (String time : times) {
      int shared = Math.min(Arrays.mismatch(previous.toCharArray(), time.toCharArray()), RADIX - 1);
      entries.add(Character.forDigit(shared, RADIX) + time.substring(shared));
      previous = time;
    }
    return oldestPending + ";" + floor + ";" + String.join(",", entries);
  }

  Optional<String> newest() {
    return times.isEmpty() ? Optional.empty() : Optional.of(times.last());
  }

  boolean includes(String time) {
    return times.contains(time) || time.compareTo(floor) < 0;
  }

  /** Whether a later version has all of these commits, and none of its others is archived. */
  boolean leadsTo(Set<String> later, Timeline timeline) {
    // Hudi archives nothing after a pending instant. Once that one has completed, it may be
    // archived before we have seen it.
    Optional<String> oldestOpen =
        oldestPending.isEmpty() || timeline.isPending(oldestPending)
            ? newest()
            : Optional.of(oldestPending);
    return oldestOpen.filter(timeline::isBeforeStart).isEmpty()
        && times.stream().allMatch(time -> later.contains(time) || timeline.isBeforeStart(time));
  }
}
