package org.apache.xtable.benchmarks.engine;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.synthetic.SyntheticDelta;
import org.apache.xtable.engine.synthetic.SyntheticTable;

/** A new JVM mirrors one file of a Delta table whose log has large commits and no checkpoint. */
final class NewDrivers {
  private static final int FILES_PER_COMMIT = 50_000;
  private static final int REPEATS = 5;

  private NewDrivers() {}

  static void measure(Tables tables) throws IOException {
    List<Integer> sizes = List.of(tables.largest() / 10, tables.largest());
    List<SyntheticDelta> sources = new ArrayList<>();
    for (int size : sizes) {
      Path folder = tables.root().resolve("uncheckpointed-" + size);
      SyntheticDelta source =
          (SyntheticDelta) SyntheticTable.of(TableFormat.DELTA, folder, "file:" + folder);
      source.createWithoutCheckpoint(size, FILES_PER_COMMIT);
      Tables.sync(Tables.open(source, TableFormat.ICEBERG), SYNCED);
      sources.add(source);
    }
    List<Timings> timings = List.of(new Timings(), new Timings());
    for (int turn = 0; turn < REPEATS * sizes.size(); turn++) {
      SyntheticDelta source = sources.get(turn % sizes.size());
      source.appendDirectly();
      try (EngineProcess cold = new EngineProcess(System.getProperty("java.class.path"))) {
        timings
            .get(turn % sizes.size())
            .add(cold.run(EngineWorker.Command.OPEN_AND_SYNC, source, TableFormat.ICEBERG));
      }
    }
    Tables.printHeader(
        "A new driver adds one file, after commits of %,d files".formatted(FILES_PER_COMMIT),
        "Direction",
        "%,d files".formatted(sizes.get(0)),
        "%,d files".formatted(sizes.get(1)),
        "Ratio");
    Tables.printRow(
        Tables.direction(TableFormat.DELTA, TableFormat.ICEBERG),
        timings.get(0),
        timings.get(1),
        timings.get(1).ratioTo(timings.get(0)));
  }
}
