package org.apache.xtable.benchmarks.engine;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.hudi.HudiReader;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.Folders;

/** A mirror after 2,000 small commits, against a fresh one of the same files. */
final class AgedMirrors {
  private static final int COMMITS = 2000;
  private static final int SAMPLES = 21;
  private static final Map<TableFormat, String> MIRROR_FOLDERS =
      Map.of(
          TableFormat.ICEBERG,
          "_iceberg",
          TableFormat.DELTA,
          "_delta_log",
          TableFormat.HUDI,
          ".hoodie");

  private AgedMirrors() {}

  static void measure(Tables tables) throws IOException {
    Tables.printHeader(
        "After 2,000 commits",
        "Direction",
        "Sync, aged",
        "Sync, fresh",
        "Ratio",
        "Planning, aged",
        "Planning, fresh",
        "Ratio",
        "Metadata files at 1,000 and 2,000");
    for (TableFormat source : TableFormat.values()) {
      for (TableFormat target : Tables.chosenTargetsOf(source)) {
        measure(tables, source, target);
      }
    }
  }

  private static void measure(Tables tables, TableFormat source, TableFormat target)
      throws IOException {
    SyntheticTable table = tables.createSmall(source, "file");
    Path folder = Path.of(URI.create(table.location()));
    MirroredTable mirror = Tables.open(table, target);
    List<Integer> metadataFiles = new ArrayList<>();
    for (int commit = 1; commit <= COMMITS; commit++) {
      table.append();
      Tables.sync(mirror, SYNCED);
      if (commit % (COMMITS / 2) == 0) {
        metadataFiles.add(Folders.contents(folder.resolve(MIRROR_FOLDERS.get(target))).size());
      }
    }
    // The fresh mirror's planning is timed right after its first sync, when it is at its best.
    Timings.Work planning =
        () ->
            assertThat(
                    target == TableFormat.HUDI
                        ? HudiReader.files(folder).size()
                        : SyntheticTable.of(target, folder, table.location()).list())
                .isGreaterThan(COMMITS);
    Timings.of(SAMPLES, planning);
    Timings agedSyncs = new Timings();
    Timings agedPlanning = new Timings();
    for (int i = 0; i < SAMPLES; i++) {
      table.append();
      agedSyncs.time(() -> Tables.sync(mirror, SYNCED));
      agedPlanning.time(planning);
    }
    mirror.removeMirrors();
    Tables.sync(mirror, SYNCED);
    Timings freshPlanning = Timings.of(SAMPLES, planning);
    Timings freshSyncs = new Timings();
    for (int i = 0; i < SAMPLES; i++) {
      table.append();
      freshSyncs.time(() -> Tables.sync(mirror, SYNCED));
      planning.run();
    }
    Tables.printRow(
        Tables.direction(source, target),
        agedSyncs,
        freshSyncs,
        agedSyncs.ratioTo(freshSyncs),
        agedPlanning,
        freshPlanning,
        agedPlanning.ratioTo(freshPlanning),
        metadataFiles.get(0) + ", " + metadataFiles.get(1));
  }
}
