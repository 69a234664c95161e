package org.apache.xtable.it.stores;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * What holds on every store, through its real connector. The job runs on Spark 3.5 with the
 * listener. A rival driver runs on Spark 4.1, and so has a later connector.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class StoreContract {
  static final SparkLine RIVALS_LINE = SparkLine.of("4.1_2.13");
  static final int ROUNDS = Build.exhaustive() ? 10 : 3;

  private static final Map<Format, String> ENTRANCES =
      Map.of(
          DELTA, "/_delta_log/*.json",
          ICEBERG, "/metadata/version-hint.text",
          HUDI, "/.hoodie/hoodie.properties");

  private final Deque<AutoCloseable> running = new ArrayDeque<>();
  LiveSpark job;
  LiveSpark rival;
  Tables tables;

  /** Starts the store's server, and hands it to {@link #closedAtTheEnd}. */
  abstract void startStore() throws IOException;

  /** A Spark with the connector and its settings. */
  abstract SparkLaunch client(SparkLine line);

  /** A folder in which commits are atomic. */
  abstract String root();

  /** The same path as another process may spell it. */
  String respelled(String path) {
    return path;
  }

  /** The made-up secrets with which the store is reached. */
  List<String> secrets() {
    return List.of();
  }

  <T extends AutoCloseable> T closedAtTheEnd(T process) {
    running.push(process);
    return process;
  }

  @BeforeAll
  void start() throws IOException {
    startStore();
    String declared =
        String.join(",", respelled(table(HUDI)), table(DELTA), respelled(root() + "/db/ice*"));
    job =
        closedAtTheEnd(
            LiveSpark.start(
                LiveSpark.tuned(client(SparkLine.SPARK_3_5).withAllFormats().withBundle())
                    .conf(
                        "spark.sql.queryExecutionListeners",
                        "org.apache.xtable.spark.XTableSyncListener")
                    .conf("spark.xtable.tables", declared)
                    .conf("spark.xtable.targets", "HUDI,ICEBERG,DELTA")));
    rival = closedAtTheEnd(LiveSpark.start(client(RIVALS_LINE).withBundle()));
    tables = new Tables(job);
  }

  @AfterAll
  void stop() throws Exception {
    for (AutoCloseable process : running) {
      process.close();
    }
  }

  @Test
  void oneOfTwoProcessesCommitsWithNoLease() {
    assertThat(race(root() + "/race")).contains("storage OK", "creates files atomically");
  }

  /** Races for each kind of mirror below a folder, and returns what the doctor says there. */
  String race(String folder) {
    for (Format source : new Format[] {DELTA, ICEBERG}) {
      String path = folder + "/" + source.id();
      tables.race(source, path, ROUNDS, asRival(source, path), Tables.sync(job, source, path));
      tables.assertMirroredCommitByCommit(source, path);
    }
    return String.join("\n", Tables.sync(job, DELTA, folder + "/delta").diagnose());
  }

  /** Comes last, as it ends the job. */
  @Test
  @Order(Integer.MAX_VALUE)
  void theListenerMirrorsEveryFormatAndIsCurrentAtExit() {
    for (Format source : Format.values()) {
      tables.append(source, table(source));
    }
    for (Format source : Format.values()) {
      for (Format target : source.others()) {
        job.jvm()
            .await(
                target + " mirror", () -> tables.count(table(source) + ENTRANCES.get(target)) > 0);
      }
      tables.assertMirrored(source, table(source));
    }
    for (Format source : Format.values()) {
      tables.append(source, table(source));
    }

    String log = job.finish();
    assertThat(log).doesNotContain("could not be synced");
    assertThat(secrets()).noneMatch(log::contains);

    for (Format source : Format.values()) {
      Tables.assertStatus(asRival(source, table(source)).run(), SyncStatus.UP_TO_DATE);
    }
  }

  private String table(Format source) {
    return root() + "/db/" + source.id();
  }

  BundleSync asRival(Format source, String path) {
    return Tables.sync(rival, source, respelled(path));
  }
}
