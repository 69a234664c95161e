package org.apache.xtable.benchmarks.engine;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/** The engine's benchmarks, as {@code scripts/bench} runs them. Prints Markdown tables. */
public final class Benchmark {
  private Benchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Locale.setDefault(Locale.ROOT);
    Tables tables = new Tables(Path.of(arguments[1]), Integer.parseInt(arguments[2]));
    switch (arguments[0]) {
      case "create" -> tables.createAll();
      case "first" -> FirstSyncs.measure(tables);
      case "routine" -> RoutineSyncs.measure(tables);
      case "compare-first" -> {
        try (Comparison comparison = new Comparison(arguments[3])) {
          ComparedFirstSyncs.measure(tables, comparison);
        }
      }
      case "compare-routine" -> {
        try (Comparison comparison = new Comparison(arguments[3])) {
          ComparedRoutineSyncs.measure(tables, comparison);
        }
      }
      case "latency" -> RoutineSyncs.measureWithLatency(tables);
      case "many" -> new ManyTables(Path.of(arguments[1]), arguments[3], arguments[4]).measure();
      case "copies" ->
          new PageCopies(Path.of(arguments[1]), Integer.parseInt(arguments[3])).measure();
      case "create-huge" -> new HugeTable(tables).create();
      case "huge" -> new HugeTable(tables).measure();
      case "drivers" -> NewDrivers.measure(tables);
      case "create-huge-hudi" -> new HugeHudiTables(tables).create();
      case "huge-hudi" -> new HugeHudiTables(tables).measure();
      case "aged" -> AgedMirrors.measure(tables);
      default -> throw new IllegalArgumentException("There is no benchmark named " + arguments[0]);
    }
  }
}
