package org.apache.xtable.benchmarks.engine;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.TableReader;

/** An Iceberg table whose paths alone would fill the heap, synced within a job's default budget. */
final class HugeTable {
  private static final int DEFAULT_HEAP_PERCENT = 25;

  private final int files;
  private final SyntheticTable table;

  HugeTable(Tables tables) {
    this.files = tables.largest();
    this.table = tables.get(TableFormat.ICEBERG, files);
  }

  void create() throws IOException {
    table.create(files);
  }

  void measure() throws IOException {
    long heap = Runtime.getRuntime().maxMemory();
    SyncRequest inJob = SyncRequest.INCREMENTAL.withMemoryLimit(heap * DEFAULT_HEAP_PERCENT / 100);
    Tables.printHeader(
        "%,d files, with a heap of %,d MiB".formatted(files, heap >> 20),
        "Direction",
        "Sync",
        "Time",
        "CPU time");
    long live = files;
    int replaced = 0;
    for (TableFormat target : Tables.chosenTargetsOf(TableFormat.ICEBERG)) {
      assertThat(sync("First", target, inJob).filesAdded()).isEqualTo(live);

      // Once the snapshots in between have expired, only a comparison tells what has changed.
      table.replace(replaced++);
      table.append();
      live++;
      TableReader.iceberg(table.location())
          .expireSnapshots()
          .expireOlderThan(Long.MAX_VALUE)
          .cleanExpiredFiles(false)
          .commit();
      SyncResult compared = sync("Comparison", target, inJob);
      assertThat(compared.filesAdded()).isEqualTo(2);
      assertThat(compared.filesRemoved()).isEqualTo(1);
      Tables.open(table, target).removeMirrors();
    }
  }

  private SyncResult sync(String name, TableFormat target, SyncRequest request) {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long startCpu = system.getProcessCpuTime();
    long start = System.nanoTime();
    SyncResult result =
        Engines.assertStatus(Engines.sync(Tables.open(table, target), request), SYNCED);
    Tables.printRow(
        Tables.direction(TableFormat.ICEBERG, target),
        name,
        Duration.ofNanos(System.nanoTime() - start).toSeconds() + " s",
        Duration.ofNanos(system.getProcessCpuTime() - startCpu).toSeconds() + " s");
    return result;
  }
}
