package org.apache.xtable.it.stores;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.faults.Appends;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;

/** Writes and judges tables on a store, through a Spark that has every format. */
final class Tables {
  static final String S3A = "org.apache.hadoop.fs.s3a.S3AFileSystem";

  private static final Map<Format, String> COMMITS =
      Map.of(
          DELTA, "/_delta_log/*.json",
          ICEBERG, "/_iceberg/metadata/v*.metadata.json",
          HUDI, "/.hoodie/*commit");

  private final LiveSpark job;
  private final Map<String, Integer> batches = new HashMap<>();

  Tables(LiveSpark job) {
    this.job = job;
  }

  static BundleSync sync(LiveSpark driver, Format source, String path) {
    return new BundleSync(driver, path, source.others(), spec -> spec);
  }

  static <T> CompletableFuture<T> start(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
  }

  static void assertStatus(Map<Format, BundleSync.Result> results, SyncStatus status) {
    assertThat(results.values())
        .as("%s", results)
        .extracting(BundleSync.Result::status)
        .containsOnly(status);
  }

  /** The third commit to a table, and each later one, has one column more. */
  void append(Format source, String path) {
    int batch = batches.merge(path, 1, Integer::sum) - 1;
    Appends.append(job, source, path, batch, batch >= 2);
  }

  /**
   * Has both drivers sync each of some commits at once. One commits and the other finds that done,
   * unless the store left the fate of the loser's commit open: it then takes the winner's for its
   * own, as both have the same cursor.
   */
  void race(Format source, String path, int rounds, BundleSync one, BundleSync other) {
    for (int round = 0; round < rounds; round++) {
      append(source, path);
      List<String> openBefore = openCommits(one, other);
      CompletableFuture<Map<Format, BundleSync.Result>> started = start(one::run);
      List<Map<Format, BundleSync.Result>> results = List.of(other.run(), started.join());
      List<String> open = new ArrayList<>(openCommits(one, other));
      open.removeAll(openBefore);
      for (Format target : source.others()) {
        List<SyncStatus> statuses =
            results.stream().map(result -> result.get(target).status()).toList();
        boolean wasOpen =
            open.stream().anyMatch(line -> line.contains("to the " + target + " mirror"));
        assertThat(statuses)
            .as("round %d: %s", round, results)
            .contains(SyncStatus.SYNCED)
            .isSubsetOf(SyncStatus.SYNCED, SyncStatus.UP_TO_DATE)
            .matches(both -> wasOpen || both.contains(SyncStatus.UP_TO_DATE), "one winner");
      }
    }
  }

  private static List<String> openCommits(BundleSync... syncs) {
    return Stream.of(syncs)
        .flatMap(sync -> sync.driver().jvm().output().lines())
        .filter(line -> line.contains("The store left open"))
        .toList();
  }

  /** Each mirror is exact, and has one commit for each of the source. */
  void assertMirroredCommitByCommit(Format source, String path) {
    for (Format target : source.others()) {
      assertThat(count(path + COMMITS.get(target)))
          .as("%s commits", target)
          .isEqualTo(batches.get(path));
    }
    assertMirrored(source, path);
  }

  void assertMirrored(Format source, String path) {
    Judge judge = new Judge(job, Judge.Depth.ROWS);
    Contents expected = judge.contents(Read.of(source, path));
    assertThat(expected.rows()).isNotEmpty();
    for (Format target : source.others()) {
      // An Iceberg mirror spells its paths as its first writer did.
      judge.assertExact(expected, Read.of(target, path).setting("fs.s3.impl", S3A));
    }
  }

  int count(String glob) {
    return job.session()
        .call(
            spark -> {
              Path pattern = new Path(glob);
              FileStatus[] files =
                  pattern
                      .getFileSystem(spark.sparkContext().hadoopConfiguration())
                      .globStatus(pattern);
              return files == null ? 0 : files.length;
            });
  }
}
