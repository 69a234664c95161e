package org.apache.xtable.benchmarks.engine;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Repeated measurements of one thing. */
final class Timings {
  interface Work {
    void run() throws IOException;
  }

  private final List<Long> nanos = new ArrayList<>();

  static Timings of(int repeats, Work work) throws IOException {
    Timings timings = new Timings();
    for (int i = 0; i < repeats; i++) {
      timings.time(work);
    }
    return timings;
  }

  void time(Work work) throws IOException {
    long start = System.nanoTime();
    work.run();
    add(System.nanoTime() - start);
  }

  void add(long elapsedNanos) {
    nanos.add(elapsedNanos);
  }

  int count() {
    return nanos.size();
  }

  double medianMillis() {
    List<Long> sorted = nanos.stream().sorted().toList();
    return (sorted.get((count() - 1) / 2) + sorted.get(count() / 2)) / 2e6;
  }

  double meanMillis() {
    return nanos.stream().mapToLong(Long::longValue).average().orElseThrow() / 1e6;
  }

  String ratioTo(Timings other) {
    return "%.2f×".formatted(medianMillis() / other.medianMillis());
  }

  String withMean() {
    return this + " (" + format(meanMillis()) + ")";
  }

  /** The median. */
  @Override
  public String toString() {
    return format(medianMillis());
  }

  private static String format(double millis) {
    return millis >= 1000
        ? "%.1f s".formatted(millis / 1000)
        : (millis >= 100 ? "%.0f ms" : millis >= 1 ? "%.1f ms" : "%.2f ms").formatted(millis);
  }
}
