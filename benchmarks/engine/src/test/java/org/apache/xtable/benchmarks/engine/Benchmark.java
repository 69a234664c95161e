package org.apache.xtable.benchmarks.engine;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;

/** The engine's benchmarks, as {@code scripts/bench} runs them. Prints Markdown tables. */
public final class Benchmark {
  private Benchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Locale.setDefault(Locale.ROOT);
    if (arguments[0].equals("cold")) {
      System.out.println(
          Timings.of(
              1,
              () ->
                  Tables.sync(
                      Tables.open(
                          arguments[1],
                          Arrays.stream(arguments)
                              .skip(2)
                              .map(TableFormat::valueOf)
                              .toArray(TableFormat[]::new)),
                      SyncStatus.SYNCED)));
      return;
    }
    Tables tables = new Tables(Path.of(arguments[1]), Integer.parseInt(arguments[2]));
    switch (arguments[0]) {
      case "create" -> tables.createAll();
      case "first" -> FirstSyncs.measure(tables);
      case "routine" -> RoutineSyncs.measure(tables);
      case "latency" -> RoutineSyncs.measureWithLatency(tables);
      case "aged" -> AgedMirrors.measure(tables);
      default -> throw new IllegalArgumentException("There is no benchmark named " + arguments[0]);
    }
  }
}
