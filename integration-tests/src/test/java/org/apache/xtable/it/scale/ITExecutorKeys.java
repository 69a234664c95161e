package org.apache.xtable.it.scale;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.fixture.IcebergEdits;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An automatic sync has executors in other JVMs resolve equality deletes, until the job ends. */
@EnabledIfSystemProperty(
    named = "xtable.exhaustive",
    matches = "true",
    disabledReason = "starts a cluster")
class ITExecutorKeys {
  private static final SparkLine LINE = SparkLine.SPARK_3_5;

  @ParameterizedTest
  @CsvSource({"0s, true", "1h, false"})
  void largeWorkGoesToExecutorsUnlessTheJobHasEnded(String debounce, boolean usesExecutors)
      throws IOException {
    SourceTable table = new SourceTable(LINE, ICEBERG, "keys").create("id INT");
    table.insert("(1), (2)").insert("(2), (3)");
    IcebergEdits.deleteByEquality(table, 2);
    String path = table.path().toString();
    SparkLaunch launch = SparkLaunch.on(LINE);
    Path events = Files.createDirectory(launch.folder().resolve("events"));
    launch
        .writing(ICEBERG)
        .conf("spark.executor.extraClassPath", LINE.folder("iceberg").resolve("*").toString())
        .conf("spark.xtable.sync.async", "true")
        .withBundle()
        .conf("spark.master", "local-cluster[1,1,1024]")
        .conf("spark.executor.extraJavaOptions", String.join(" ", SparkLaunch.defaultJvmOptions()))
        .conf("spark.eventLog.enabled", "true")
        .conf("spark.eventLog.dir", events.toString())
        .conf("spark.sql.queryExecutionListeners", "org.apache.xtable.spark.XTableSyncListener")
        .conf("spark.xtable.tables", path)
        .conf("spark.xtable.targets", "DELTA")
        .conf("spark.xtable.sync.debounce", debounce)
        .conf("spark.xtable.sync.maxDelay", "1h")
        .conf("spark.xtable.sync.driverFooters", "1");

    try (LiveSpark job = LiveSpark.start(launch)) {
      job.session()
          .run(
              spark ->
                  spark.sql("SELECT 2 AS id").write().format("iceberg").mode("append").save(path));
      if (usesExecutors) {
        job.jvm()
            .await(
                "a mirror",
                () -> Files.exists(Path.of(path, "_delta_log/%020d.json".formatted(0))));
      }
      assertThat(job.finish()).doesNotContain("Executors failed on");
    }

    assertThat(table.judge().assertMirrored(table.read(ICEBERG), DELTA).rows())
        .containsExactly("id=1", "id=2", "id=3");
    String log = TableFiles.text(TableFiles.list(events, "app-.*").get(0));
    assertThat(
            log.lines()
                .anyMatch(
                    event ->
                        event.contains("SparkListenerJobStart") && event.contains("SparkCluster")))
        .isEqualTo(usesExecutors);
  }
}
