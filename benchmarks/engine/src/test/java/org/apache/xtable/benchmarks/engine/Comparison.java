package org.apache.xtable.benchmarks.engine;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The baseline's engine and this tree's, which take turns so that both meet the same noise. */
final class Comparison implements Closeable {
  /** Work for one engine, which returns the nanoseconds that count. */
  interface Sample {
    long nanos(EngineProcess engine) throws IOException;
  }

  /** A benchmark, which gives one row. */
  record Step(String name, Sample sample) {}

  /** How many samples each engine gives: the least, and then more while there is time. */
  record Rounds(int least, int most, Duration time) {
    static Rounds exactly(int rounds) {
      return new Rounds(rounds, rounds, Duration.ZERO);
    }

    boolean allow(int round, long elapsedNanos) {
      return round < least || (round < most && elapsedNanos < time.toNanos());
    }
  }

  private final EngineProcess baseline;
  private final EngineProcess tree;

  Comparison(String baselineClasspath) throws IOException {
    this.baseline = new EngineProcess(baselineClasspath);
    this.tree = new EngineProcess(System.getProperty("java.class.path"));
  }

  List<EngineProcess> engines() {
    return List.of(baseline, tree);
  }

  static void printHeader(String title) {
    Tables.printHeader(
        title + ": median (mean)",
        "Direction",
        "Files",
        "Benchmark",
        "Samples",
        "Baseline",
        "This tree",
        "Ratio",
        "Ratio of means");
  }

  void warmUp(Rounds rounds, Step... steps) throws IOException {
    alternate(rounds, steps);
  }

  /** In its turn, an engine takes all of the steps. A ratio above 1 means this tree is slower. */
  void measure(String direction, int files, Rounds rounds, Step... steps) throws IOException {
    Map<EngineProcess, List<Timings>> timings = alternate(rounds, steps);
    for (int step = 0; step < steps.length; step++) {
      Timings before = timings.get(baseline).get(step);
      Timings after = timings.get(tree).get(step);
      Tables.printRow(
          direction,
          "%,d".formatted(files),
          steps[step].name(),
          after.count(),
          before.withMean(),
          after.withMean(),
          after.ratioTo(before),
          "%.2f×".formatted(after.meanMillis() / before.meanMillis()));
    }
  }

  private Map<EngineProcess, List<Timings>> alternate(Rounds rounds, Step[] steps)
      throws IOException {
    Map<EngineProcess, List<Timings>> timings = new HashMap<>();
    for (EngineProcess engine : engines()) {
      timings.put(engine, Stream.generate(Timings::new).limit(steps.length).toList());
    }
    long start = System.nanoTime();
    for (int round = 0; rounds.allow(round, System.nanoTime() - start); round++) {
      // Neither always goes first, since one turn's writes and compilations run into the next.
      for (EngineProcess engine : round % 2 == 0 ? engines() : List.of(tree, baseline)) {
        for (int step = 0; step < steps.length; step++) {
          timings.get(engine).get(step).add(steps[step].sample().nanos(engine));
        }
      }
    }
    return timings;
  }

  @Override
  public void close() {
    engines().forEach(EngineProcess::close);
  }
}
