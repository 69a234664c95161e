package org.apache.xtable.benchmarks.engine;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.synthetic.SyntheticDelta;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.Engines;

/** A first sync against the source's own listing, and a comparison of whole file lists. */
final class FirstSyncs {
  private static final int REPEATS = 5;
  private static final int REPEATS_OF_LARGEST = 3;

  /** One row of the table. */
  record Case(TableFormat source, int size, List<TableFormat> targets) {}

  private FirstSyncs() {}

  static void measure(Tables tables) throws IOException {
    Tables.printHeader(
        "First sync: median (mean)",
        "Direction",
        "Files",
        "Sync",
        "Library's listing",
        "Ratio",
        "Cold JVM",
        "Full mode");
    for (Case sync : cases(tables)) {
      measure(tables, sync.source(), sync.size(), sync.targets().toArray(TableFormat[]::new));
    }
  }

  static List<Case> cases(Tables tables) {
    List<Case> cases = new ArrayList<>();
    for (TableFormat source : TableFormat.values()) {
      for (int size : List.of(tables.largest() / 10, tables.largest())) {
        List<TableFormat> fitting =
            Tables.chosenTargetsOf(source).stream()
                .filter(target -> size <= tables.large(source, target))
                .toList();
        for (TableFormat[] targets : Tables.aloneAndTogether(fitting)) {
          cases.add(new Case(source, size, List.of(targets)));
        }
      }
    }
    return cases;
  }

  private static void measure(Tables tables, TableFormat source, int size, TableFormat[] targets)
      throws IOException {
    SyntheticTable table = tables.get(source, size);
    Timings listings = new Timings();
    Timings syncs = new Timings();
    // They take turns, so that both meet the same noise.
    for (int i = 0; i < (size == tables.largest() ? REPEATS_OF_LARGEST : REPEATS); i++) {
      listings.time(() -> assertThat(list(table, targets)).isGreaterThanOrEqualTo(size));
      Tables.open(table, targets).removeMirrors();
      syncs.time(() -> Tables.sync(Tables.open(table, targets), SYNCED));
    }
    Timings full =
        Timings.of(
            1,
            () ->
                Tables.open(table, targets)
                    .sync(SyncRequest.INCREMENTAL.withMode(SyncMode.FULL))
                    .forEach(result -> Engines.assertStatus(result, SYNCED)));
    Tables.open(table, targets).removeMirrors();
    Tables.printRow(
        Tables.direction(source, targets),
        "%,d".formatted(size),
        syncs.withMean(),
        listings,
        syncs.ratioTo(listings),
        Tables.syncInColdJvm(table, targets),
        full);
  }

  /** An Iceberg mirror needs every footer. A Hudi source's listing reads them anyway. */
  private static long list(SyntheticTable table, TableFormat[] targets) throws IOException {
    return table instanceof SyntheticDelta delta && List.of(targets).contains(TableFormat.ICEBERG)
        ? delta.list(true)
        : table.list();
  }
}
