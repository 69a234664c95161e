package org.apache.xtable.it.stores;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.Test;

/** A real NameNode and DataNode. */
@Rotating
class ITHdfs extends StoreContract {
  private static final int KILLS = 3;
  private static final List<Format> SOURCES = List.of(DELTA, ICEBERG);

  private StoreServer hdfs;

  @Override
  void startStore() {
    hdfs = closedAtTheEnd(new StoreServer("hdfs"));
  }

  @Override
  SparkLaunch client(SparkLine line) {
    return SparkLaunch.on(line)
        .conf("spark.hadoop.dfs.replication", "1")
        .conf("spark.sql.catalog.hdfs", "org.apache.iceberg.spark.SparkCatalog")
        .conf("spark.sql.catalog.hdfs.type", "hadoop")
        .conf("spark.sql.catalog.hdfs.warehouse", root());
  }

  @Override
  String root() {
    return hdfs.address() + "/lake";
  }

  @Test
  void aKilledDriverLeavesExactMirrorsAndHoldsNobodyUp() throws InterruptedException {
    long seed = Long.getLong("xtable.seed", 1);
    Random random = new Random(seed);
    SOURCES.forEach(source -> tables.append(source, killed(source)));
    for (int kill = 0; kill < KILLS; kill++) {
      killWhileCommitting(random.nextInt(500));

      for (Format source : SOURCES) {
        tables.assertMirrored(source, killed(source));
        tables.append(source, killed(source));
        Tables.assertStatus(Tables.sync(job, source, killed(source)).run(), SyncStatus.SYNCED);
      }
    }
    SOURCES.forEach(source -> tables.assertMirrored(source, killed(source)));
  }

  /** The driver writes every mirror again and again, so the kill falls in a commit. */
  private void killWhileCommitting(int millis) throws InterruptedException {
    List<CompletableFuture<?>> loops = new ArrayList<>();
    try (LiveSpark victim = LiveSpark.start(client(SparkLine.SPARK_3_5).withBundle())) {
      CountDownLatch warm = new CountDownLatch(SOURCES.size());
      for (Format source : SOURCES) {
        BundleSync sync = Tables.sync(victim, source, killed(source));
        Tables.assertStatus(sync.run(SyncMode.FULL), SyncStatus.SYNCED);
        loops.add(
            Tables.start(
                () -> {
                  warm.countDown();
                  while (true) {
                    Tables.assertStatus(sync.run(SyncMode.FULL), SyncStatus.SYNCED);
                  }
                }));
      }
      warm.await();
      Thread.sleep(millis);
      assertThat(loops).noneMatch(CompletableFuture::isDone);
    }
  }

  private String killed(Format source) {
    return root() + "/killed/" + source.id();
  }

  @Test
  void theDatesOfDeltasVectorsKeepThemFromOrphanRemoval() {
    String path = root() + "/vectors/orders";
    Session iceberg = job.session(ICEBERG);
    iceberg.sql(
        "CREATE TABLE hdfs.vectors.orders (id INT) USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')",
        "INSERT INTO hdfs.vectors.orders SELECT id FROM range(0, 3, 1, 1)",
        "DELETE FROM hdfs.vectors.orders WHERE id = 1");
    BundleSync sync = new BundleSync(job, path, List.of(DELTA), spec -> spec);
    Tables.assertStatus(sync.run(), SyncStatus.SYNCED);
    iceberg.run(
        spark -> {
          Path table = new Path(path);
          FileSystem store = table.getFileSystem(spark.sparkContext().hadoopConfiguration());
          store.create(new Path(table, "xtableVectors/orphan")).close();
          RemoteIterator<LocatedFileStatus> files = store.listFiles(table, true);
          while (files.hasNext()) {
            LocatedFileStatus file = files.next();
            long tenYearsEarlier = file.getModificationTime() - Duration.ofDays(3650).toMillis();
            store.setTimes(file.getPath(), tenYearsEarlier, -1);
          }
        });

    assertThat(iceberg.sql("CALL hdfs.system.remove_orphan_files(table => 'vectors.orders')"))
        .containsExactly(path + "/xtableVectors/orphan");

    assertThat(tables.count(path + "/xtableVectors/deletion_vector_*")).isOne();
    assertThat(
            new Judge(job, Judge.Depth.ROWS).assertMirrored(Read.of(ICEBERG, path), DELTA).rows())
        .hasSize(2);
  }
}
