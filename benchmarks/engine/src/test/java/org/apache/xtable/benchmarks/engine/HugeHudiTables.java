package org.apache.xtable.benchmarks.engine;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.Engines;

/** Large Hudi sources and mirrors through their whole life, within a job's default budget. */
final class HugeHudiTables {
  private static final int DEFAULT_HEAP_PERCENT = 25;
  private static final int SAMPLES = 5;

  /** A mirror's metadata table is compacted once in this many commits, or more often. */
  private static final int COMMITS_PER_COMPACTION = 101;

  private final Tables tables;
  private final long heap = Runtime.getRuntime().maxMemory();
  private final SyncRequest inJob =
      SyncRequest.INCREMENTAL.withMemoryLimit(heap * DEFAULT_HEAP_PERCENT / 100);

  HugeHudiTables(Tables tables) {
    this.tables = tables;
  }

  private static TableFormat targetOf(TableFormat source) {
    return source == TableFormat.HUDI ? TableFormat.DELTA : TableFormat.HUDI;
  }

  private static List<TableFormat> sources() {
    return Stream.of(Engines.mirrorFormats())
        .filter(source -> Tables.chosenTargetsOf(source).contains(targetOf(source)))
        .toList();
  }

  void create() throws IOException {
    for (TableFormat source : sources()) {
      tables.get(source, tables.largest()).create(tables.largest());
    }
  }

  void measure() throws IOException {
    Tables.printHeader(
        "%,d files, with a heap of %,d MiB".formatted(tables.largest(), heap >> 20),
        "Direction",
        "Sync",
        "Time",
        "CPU time");
    for (TableFormat source : sources()) {
      measure(source, targetOf(source));
    }
  }

  private void measure(TableFormat source, TableFormat target) throws IOException {
    SyntheticTable table = tables.get(source, tables.largest());
    String direction = Tables.direction(source, target);
    MirroredTable driver = Tables.open(table, target);
    sync(driver, inJob).print(direction, "First");
    List<Cost> appends = new ArrayList<>();
    List<Cost> ofNewDrivers = new ArrayList<>();
    List<Cost> replacements = new ArrayList<>();
    for (int sample = 0; sample < SAMPLES; sample++) {
      table.append();
      appends.add(sync(driver, inJob));
    }
    for (int sample = 0; sample < SAMPLES; sample++) {
      table.replace(sample * 1000);
      replacements.add(sync(driver, inJob));
    }
    for (int sample = 0; sample < SAMPLES; sample++) {
      table.append();
      driver = Tables.open(table, target);
      ofNewDrivers.add(sync(driver, inJob));
    }
    median(appends).print(direction, "Add one file");
    median(replacements).print(direction, "Replace one file");
    median(ofNewDrivers).print(direction, "Add one file, new driver");
    if (target == TableFormat.HUDI) {
      for (int commit = 3 * SAMPLES; commit < COMMITS_PER_COMPACTION; commit++) {
        table.append();
        appends.add(sync(driver, inJob));
      }
      Collections.max(appends, Cost.BY_CPU_TIME).print(direction, "Compaction");
    }
    sync(driver, inJob.withMode(SyncMode.FULL)).print(direction, "`FULL`");
  }

  private record Cost(long nanos, long cpuNanos) {
    static final Comparator<Cost> BY_CPU_TIME = Comparator.comparingLong(Cost::cpuNanos);

    void print(String direction, String sync) {
      Tables.printRow(
          direction,
          sync,
          "%,d ms".formatted(nanos / 1_000_000),
          "%,d ms".formatted(cpuNanos / 1_000_000));
    }
  }

  private static Cost median(List<Cost> costs) {
    return costs.stream()
        .sorted(Comparator.comparingLong(Cost::nanos))
        .toList()
        .get(costs.size() / 2);
  }

  private static Cost sync(MirroredTable driver, SyncRequest request) {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long startCpu = system.getProcessCpuTime();
    long start = System.nanoTime();
    Engines.assertStatus(Engines.sync(driver, request), SyncStatus.SYNCED);
    return new Cost(System.nanoTime() - start, system.getProcessCpuTime() - startCpu);
  }
}
