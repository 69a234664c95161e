package org.apache.xtable.benchmarks.engine;

import static org.apache.xtable.benchmarks.engine.EngineWorker.Command.OPEN_AND_SYNC;
import static org.apache.xtable.benchmarks.engine.EngineWorker.Command.SYNC;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.xtable.benchmarks.engine.Comparison.Rounds;
import org.apache.xtable.benchmarks.engine.Comparison.Step;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.synthetic.SyntheticTable;

/**
 * The syncs of {@link RoutineSyncs}, by two engines. Each has a new table with the same commits.
 */
final class ComparedRoutineSyncs {
  private static final Rounds WARM_UP = Rounds.exactly(RoutineSyncs.WARM_UP_COMMITS);
  private static final Rounds AGEING = Rounds.exactly(RoutineSyncs.AGEING_COMMITS);

  /** The median of syncs that take a few milliseconds is steady only over hundreds of them. */
  private static final Rounds APPENDS = new Rounds(201, 1001, Duration.ofSeconds(10));

  private static final Rounds REPLACEMENTS = new Rounds(61, 301, Duration.ofSeconds(6));
  private static final Rounds COLD = Rounds.exactly(3);

  private final TableFormat target;
  private final int size;
  private final Map<EngineProcess, SyntheticTable> tableOf = new HashMap<>();
  private final Map<EngineProcess, Integer> replaced = new HashMap<>();

  private ComparedRoutineSyncs(
      Tables tables, Comparison comparison, TableFormat source, TableFormat target, int size)
      throws IOException {
    this.target = target;
    this.size = size;
    for (EngineProcess engine : comparison.engines()) {
      tableOf.put(engine, tables.create(source, "file", size));
      engine.run(OPEN_AND_SYNC, tableOf.get(engine), target);
    }
  }

  static void measure(Tables tables, Comparison comparison) throws IOException {
    Comparison.printHeader("One file against the baseline");
    for (TableFormat source : TableFormat.values()) {
      for (TableFormat target : Tables.chosenTargetsOf(source)) {
        measure(tables, comparison, source, target);
      }
    }
  }

  private static void measure(
      Tables tables, Comparison comparison, TableFormat source, TableFormat target)
      throws IOException {
    String direction = Tables.direction(source, target);
    ComparedRoutineSyncs small =
        new ComparedRoutineSyncs(tables, comparison, source, target, Tables.SMALL);
    // The warm-up has more commits than AGEING, so it ages this mirror too.
    small.measureWarm(comparison, direction, WARM_UP);
    // No smaller than the small one, so that there are enough files to replace.
    int size = Math.max(Tables.SMALL, tables.large(source, target));
    ComparedRoutineSyncs large = new ComparedRoutineSyncs(tables, comparison, source, target, size);
    large.measureWarm(comparison, direction, AGEING);
    comparison.measure(
        direction,
        size,
        COLD,
        new Step("Cold add", engine -> engine.syncInColdJvm(large.grown(engine), target)),
        new Step(
            "Cold replace",
            engine -> engine.syncInColdJvm(large.withFileReplaced(engine), target)));
  }

  private void measureWarm(Comparison comparison, String direction, Rounds untimed)
      throws IOException {
    Step add = new Step("Add", engine -> engine.run(SYNC, grown(engine), target));
    Step replace =
        new Step("Replace", engine -> engine.run(SYNC, withFileReplaced(engine), target));
    comparison.warmUp(untimed, add);
    comparison.measure(direction, size, APPENDS, add);
    comparison.measure(direction, size, REPLACEMENTS, replace);
  }

  private SyntheticTable grown(EngineProcess engine) throws IOException {
    tableOf.get(engine).append();
    return tableOf.get(engine);
  }

  /** Spreads the replacements over the table's first files, and takes none twice. */
  private SyntheticTable withFileReplaced(EngineProcess engine) throws IOException {
    int stride = size / (REPLACEMENTS.most() + COLD.most() + 1);
    tableOf.get(engine).replace(replaced.merge(engine, 1, Integer::sum) * stride);
    return tableOf.get(engine);
  }
}
