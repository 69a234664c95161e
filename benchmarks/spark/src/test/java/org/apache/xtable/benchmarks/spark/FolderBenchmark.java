package org.apache.xtable.benchmarks.spark;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.Test;

/** Times the first sync of a folder of Parquet files beside Delta's own conversion of it. */
class FolderBenchmark {
  private static final int FILES = Integer.getInteger("xtable.files", 100_000);
  private static final int FILES_PER_PARTITION = 100;
  private static final int WARM_UP_FILES = 200;

  @Test
  void run() throws IOException {
    SparkLaunch launch =
        BenchmarkModule.spark()
            .writing(DELTA)
            .withBundle()
            .extension("org.apache.xtable.spark.XTableExtensions")
            .jvmOptions("-XX:TieredStopAtLevel=4", "-Xmx3g");
    try (LiveSpark spark = LiveSpark.start(launch)) {
      measure(spark.session(), WARM_UP_FILES);
      BenchmarkModule.report(FolderBenchmark.class, measure(spark.session(), FILES));
    }
  }

  private static List<String> measure(Session job, int files) throws IOException {
    Path folder = create(job, files);
    double converting = convert(job, folder, "");
    double withoutStatistics = convert(job, folder, "NO STATISTICS");
    List<String> lines =
        new ArrayList<>(
            List.of(
                "| Files | Mirror | First sync | `CONVERT TO DELTA` | Ratio | With `NO STATISTICS` | Ratio |",
                "|---|---|---|---|---|---|---|"));
    for (String target : List.of("DELTA", "ICEBERG", "HUDI")) {
      String arguments = "('" + folder + "', '" + target + "')";
      double syncing =
          seconds(
              () ->
                  assertThat(job.sql("CALL xtable.sync" + arguments))
                      .singleElement()
                      .asString()
                      .contains("|SYNCED|", "|" + files + "|"));
      job.sql("CALL xtable.remove" + arguments);
      lines.add(
          "| %,d | %s | %.1f s | %.1f s | %.2f | %.1f s | %.2f |"
              .formatted(
                  files,
                  target,
                  syncing,
                  converting,
                  syncing / converting,
                  withoutStatistics,
                  syncing / withoutStatistics));
    }
    return lines;
  }

  /** Each partition has hard links to one file of its own, with ten columns and a hundred rows. */
  private static Path create(Session job, int files) throws IOException {
    Path original = Workspace.newPath("original");
    job.sql(
        """
        INSERT OVERWRITE DIRECTORY '%s' USING parquet
        SELECT id, int(id) AS quantity, id %% 7 AS customer, id / 7 AS price, concat('name', id) AS name,
          'Amsterdam' AS city, date_add(DATE'2024-01-01', int(id)) AS day, id %% 2 = 0 AS paid,
          timestamp_seconds(1700000000 + id) AS created, CAST(id AS DECIMAL(12, 2)) AS total
        FROM range(0, 100, 1, 1)"""
            .formatted(original));
    Path written = TableFiles.list(original, "part-.*\\.parquet").get(0);
    Path folder = Workspace.newPath("folder");
    for (int file = 0; file < files; file++) {
      Path partition = folder.resolve("part=" + file / FILES_PER_PARTITION);
      Path path = partition.resolve("part-" + UUID.randomUUID() + ".parquet");
      if (file % FILES_PER_PARTITION == 0) {
        Files.createDirectories(partition);
        written = Files.copy(written, path);
      } else {
        Files.createLink(path, written);
      }
    }
    return folder;
  }

  private static double convert(Session job, Path folder, String option) throws IOException {
    double seconds =
        seconds(
            () ->
                job.sql(
                    "CONVERT TO DELTA parquet.`%s` %s PARTITIONED BY (part INT)"
                        .formatted(folder, option)));
    FileUtils.deleteDirectory(folder.resolve("_delta_log").toFile());
    job.run(
        spark ->
            Class.forName("org.apache.spark.sql.delta.DeltaLog")
                .getMethod("clearCache")
                .invoke(null));
    return seconds;
  }

  private static double seconds(Runnable work) {
    return BenchmarkModule.millis(work) / 1000;
  }
}
