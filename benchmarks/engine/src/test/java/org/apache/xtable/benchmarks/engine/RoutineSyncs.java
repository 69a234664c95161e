package org.apache.xtable.benchmarks.engine;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.CountingFileSystem;
import org.apache.xtable.engine.testing.RoundTrips;

/** One-file commits on a small and a large table, taking turns so that both meet the same noise. */
final class RoutineSyncs {
  static final int WARM_UP_COMMITS = 150;

  /** Past retention, so that the timed commits have old versions to expire. */
  static final int AGEING_COMMITS = 110;

  /** Enough to include the upkeep of a large table. */
  private static final int APPENDS = 101;

  private static final int REPLACEMENTS = 21;
  private static final int SLOW_COMMITS = 11;
  private static final int BACKLOG = 100;
  private static final Duration LATENCY = Duration.ofMillis(20);

  private RoutineSyncs() {}

  static void measure(Tables tables) throws IOException {
    Tables.printHeader(
        "One file: median (mean with upkeep)",
        "Direction",
        "Add, small",
        "Library's commit",
        "Ratio",
        "Add, large",
        "Ratio",
        "Replace, small",
        "Replace, large",
        "Ratio",
        "Cold add, large",
        "Cold replace, large");
    for (TableFormat source : TableFormat.values()) {
      for (TableFormat target : Tables.chosenTargetsOf(source)) {
        measure(tables, source, target);
      }
    }
  }

  private static void measure(Tables tables, TableFormat source, TableFormat target)
      throws IOException {
    Mirrored practice = new Mirrored(tables.createSmall(source, "file"), target);
    SyntheticTable practiceReference = tables.createSmall(target, "file");
    for (int i = 0; i < WARM_UP_COMMITS; i++) {
      practice.append();
      practiceReference.append();
    }
    int size = tables.large(source, target);
    Mirrored small = new Mirrored(tables.createSmall(source, "file"), target);
    Mirrored large = new Mirrored(tables.get(source, size), target);
    small.age();
    large.age();
    SyntheticTable reference = tables.createSmall(target, "file");
    Timings library = new Timings();
    for (int i = 0; i < APPENDS; i++) {
      small.append();
      large.append();
      library.add(reference.append());
    }
    for (int i = 0; i < REPLACEMENTS; i++) {
      // Two directions share a source, and each replaces files of its own.
      small.replace(i * (Tables.SMALL / REPLACEMENTS));
      large.replace(i * (size / REPLACEMENTS) + Tables.targetsOf(source).indexOf(target));
    }
    large.table.append();
    Timings coldAppend = Tables.syncInColdJvm(large.table, target);
    large.table.replace(size - 1 - Tables.targetsOf(source).indexOf(target));
    boolean hasLibrary = target != TableFormat.HUDI;
    Tables.printRow(
        Tables.direction(source, target),
        small.appends.withMean(),
        hasLibrary ? library : "",
        hasLibrary ? small.appends.ratioTo(library) : "",
        large.appends.withMean(),
        large.appends.ratioTo(small.appends),
        small.replacements,
        large.replacements,
        large.replacements.ratioTo(small.replacements),
        coldAppend,
        Tables.syncInColdJvm(large.table, target));
  }

  static void measureWithLatency(Tables tables) throws IOException {
    Tables.printHeader(
        "With 20 ms added to every storage call",
        "Direction",
        "Nothing new",
        "Add one file",
        "Storage calls",
        "Round trips: nothing new, one file",
        "Library's commit",
        "First sync of 1,000 files",
        "Backlog of 100 commits",
        "Add one file, new driver");
    for (TableFormat source : TableFormat.values()) {
      for (TableFormat[] targets : Tables.aloneAndTogether(Tables.chosenTargetsOf(source))) {
        SyntheticTable table = tables.createSmall(source, CountingFileSystem.SCHEME);
        SyntheticTable reference = tables.createSmall(targets[0], CountingFileSystem.SCHEME);
        MirroredTable mirror = Tables.open(table, targets);
        Timings first = Timings.of(1, () -> slowly(() -> Tables.sync(mirror, SYNCED)));
        Timings idle = new Timings();
        Timings appends = new Timings();
        Timings library = new Timings();
        List<Integer> calls = new ArrayList<>();
        for (int i = 0; i < SLOW_COMMITS; i++) {
          table.append();
          CountingFileSystem.takeCalls();
          appends.time(() -> slowly(() -> Tables.sync(mirror, SYNCED)));
          calls.add(CountingFileSystem.takeCalls().size());
          idle.time(() -> slowly(() -> Tables.sync(mirror, UP_TO_DATE)));
          slowly(() -> library.add(reference.append()));
        }
        int idleTrips = RoundTrips.of(() -> Tables.sync(mirror, UP_TO_DATE)).size();
        table.append();
        int appendTrips = RoundTrips.of(() -> Tables.sync(mirror, SYNCED)).size();
        for (int i = 0; i < BACKLOG; i++) {
          table.append();
        }
        Timings backlog = Timings.of(1, () -> slowly(() -> Tables.sync(mirror, SYNCED)));
        table.append();
        Timings newDriver =
            Timings.of(1, () -> slowly(() -> Tables.sync(Tables.open(table, targets), SYNCED)));
        Collections.sort(calls);
        Tables.printRow(
            Tables.direction(source, targets),
            idle,
            appends.withMean(),
            calls.get(SLOW_COMMITS / 2),
            idleTrips + ", " + appendTrips,
            targets.length > 1 || targets[0] == TableFormat.HUDI ? "" : library,
            first,
            backlog,
            newDriver);
      }
    }
  }

  private static void slowly(Timings.Work work) throws IOException {
    CountingFileSystem.setLatency(LATENCY);
    work.run();
    CountingFileSystem.setLatency(Duration.ZERO);
  }

  private static final class Mirrored {
    private final SyntheticTable table;
    private final MirroredTable mirror;
    private final Timings appends = new Timings();
    private final Timings replacements = new Timings();

    /** The handle makes the mirror itself, as that of a job which has run for long would have. */
    Mirrored(SyntheticTable table, TableFormat target) {
      this.table = table;
      this.mirror = Tables.open(table, target);
      mirror.removeMirrors();
      Tables.sync(mirror, SYNCED);
    }

    void age() throws IOException {
      for (int i = 0; i < AGEING_COMMITS; i++) {
        table.append();
        Tables.sync(mirror, SYNCED);
      }
    }

    void append() throws IOException {
      table.append();
      appends.time(() -> Tables.sync(mirror, SYNCED));
    }

    void replace(int file) throws IOException {
      table.replace(file);
      replacements.time(() -> Tables.sync(mirror, SYNCED));
    }
  }
}
