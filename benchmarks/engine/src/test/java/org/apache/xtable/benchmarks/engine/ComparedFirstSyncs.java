package org.apache.xtable.benchmarks.engine;

import static org.apache.xtable.benchmarks.engine.EngineWorker.Command.FULL_SYNC;
import static org.apache.xtable.benchmarks.engine.EngineWorker.Command.OPEN_AND_SYNC;
import static org.apache.xtable.benchmarks.engine.EngineWorker.Command.REMOVE_MIRRORS;

import java.io.IOException;
import java.time.Duration;
import org.apache.xtable.benchmarks.engine.Comparison.Rounds;
import org.apache.xtable.benchmarks.engine.Comparison.Sample;
import org.apache.xtable.benchmarks.engine.Comparison.Step;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.synthetic.SyntheticTable;

/** The syncs of {@link FirstSyncs}, by two engines. They share a source, which never changes. */
final class ComparedFirstSyncs {
  private static final Rounds WARM_UP = new Rounds(1, 10, Duration.ofSeconds(3));
  private static final Rounds WARM = new Rounds(3, 51, Duration.ofSeconds(14));
  private static final Rounds COLD = Rounds.exactly(3);

  private ComparedFirstSyncs() {}

  static void measure(Tables tables, Comparison comparison) throws IOException {
    Comparison.printHeader("First sync against the baseline");
    for (FirstSyncs.Case sync : FirstSyncs.cases(tables)) {
      SyntheticTable table = tables.get(sync.source(), sync.size());
      TableFormat[] targets = sync.targets().toArray(TableFormat[]::new);
      Step first = new Step("Sync", engine -> engine.run(OPEN_AND_SYNC, table, targets));
      Step full =
          new Step(
              "Full mode",
              thenRemove(table, targets, engine -> engine.run(FULL_SYNC, table, targets)));
      Step cold =
          new Step(
              "Cold JVM",
              thenRemove(table, targets, engine -> engine.syncInColdJvm(table, targets)));
      // The largest tables come after smaller ones of their direction, which were their warm-up.
      if (sync.size() < tables.largest()) {
        comparison.warmUp(WARM_UP, first, full);
      }
      String direction = Tables.direction(sync.source(), targets);
      comparison.measure(direction, sync.size(), WARM, first, full);
      comparison.measure(direction, sync.size(), COLD, cold);
    }
  }

  /** Leaves the source without mirrors, so that no engine meets what the other wrote. */
  private static Sample thenRemove(SyntheticTable table, TableFormat[] targets, Sample sample) {
    return engine -> {
      long nanos = sample.nanos(engine);
      engine.run(REMOVE_MIRRORS, table, targets);
      return nanos;
    };
  }
}
