package org.apache.xtable.it.listener;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Contents;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A job that has only Spark, the bundle and the listener, and so runs on every line. */
class ITParquetJob {
  private static final String ROWS =
      "SELECT id, concat('n', id) AS name, CAST(%s AS INT) AS day FROM range(%d, %d, 1, 1)";

  /** The id, after a pause that keeps a tiny write's job alive for as long as a real one. */
  private static final String SLOW_ID =
      "id + 0 * length(java_method('java.lang.Thread', 'sleep', 300L))";

  private final Path lake = Workspace.newFolder("lake");
  private final String events = lake.resolve("events").toString();
  private final String orders = lake.resolve("orders").toString();
  private final String stream = lake.resolve("stream").toString();

  static List<SparkLine> lines() {
    return Build.includesRotatingTests() ? SparkLine.full() : List.of(SparkLine.SPARK_4_0);
  }

  @ParameterizedTest
  @MethodSource("lines")
  void mirrorsWhatItWritesByPathAndByName(SparkLine line) throws IOException {
    String unasked = lake.resolve("unasked").toString();
    try (ListeningJob job =
        new ListeningJob(
            ListeningJob.listening(line)
                .conf("spark.sql.warehouse.dir", lake.toString())
                .conf(
                    "spark.xtable.tables",
                    String.join(",", events, "default.orders", stream, unasked, lake + "/scratch*"))
                .conf("spark.xtable.events.sourceFormat", "PARQUET")
                .conf("spark.xtable.stream.sourceFormat", "PARQUET")
                .conf("spark.xtable.orders.sourceFormat", "PARQUET"))) {
      job.session().run(write(unasked, "error", "0", 0, 1));
      job.session().run(write(lake + "/scratch", "error", "0", 0, 1));
      writeByPath(job);
      writeByName(job);
      if (Build.includesRotatingTests()) {
        streamToFiles(job);
      }

      job.set("sync.async", "true");
      job.set("sync.debounce", "1h");
      job.set("sync.maxDelay", "1h");
      job.session().sql("INSERT INTO orders " + ROWS.formatted("id", 7, 9));
      Contents byPath = ParquetJudge.contents(job.session(), events);
      Contents byName = ParquetJudge.contents(job.session(), "orders");
      job.session().run(spark -> spark.stop());

      assertThat(job.spark().finish()).doesNotContain("ERROR XTable");
      assertThat(job.linesWith("set its sourceFormat"))
          .singleElement()
          .asString()
          .contains(unasked);
      assertThat(Stream.of("unasked", "scratch"))
          .noneMatch(name -> Files.exists(lake.resolve(name + "/_delta_log")));
      assertThat(ParquetJudge.assertMirrored(byPath, events, Format.ICEBERG)).hasSize(5);
      assertThat(ParquetJudge.assertMirrored(byName, orders)).hasSize(10);
    }
  }

  private static Session.Action write(String folder, String mode, String day, int from, int to) {
    return spark ->
        spark
            .sql(ROWS.formatted(day, from, to))
            .write()
            .mode(mode)
            .partitionBy("day")
            .parquet(folder);
  }

  private void writeByPath(ListeningJob job) throws IOException {
    String folder = events;
    job.assertMirrors(folder, "a first write", write(folder, "error", "id % 2", 0, 4));
    job.assertMirrors(folder, "an overwrite", write(folder, "overwrite", "id % 2", 10, 12));
    assertListsOnlyWhatIsWritten(job, folder, folder, write(folder, "append", SLOW_ID, 2, 3));
    job.assertMirrors(
        folder,
        "a write into a partition's folder",
        spark -> spark.sql("SELECT 20L AS id, 'x' AS name").write().parquet(folder + "/day=7"));
  }

  private void writeByName(ListeningJob job) throws IOException {
    job.assertMirrors(
        "orders",
        "CREATE TABLE orders USING parquet PARTITIONED BY (day) AS "
            + ROWS.formatted("id % 3", 0, 6),
        "ALTER TABLE orders DROP PARTITION (DAY = 2)");
    job.session().sql("SET spark.sql.sources.partitionOverwriteMode=dynamic");
    assertListsOnlyWhatIsWritten(
        job,
        "orders",
        orders,
        spark -> spark.sql("INSERT OVERWRITE orders " + ROWS.formatted(SLOW_ID, 1, 2)));
    assertListsOnlyWhatIsWritten(
        job,
        "orders",
        orders,
        spark ->
            spark
                .sql(ROWS.formatted(SLOW_ID, 4, 5))
                .write()
                .mode("append")
                .partitionBy("day")
                .saveAsTable("orders"));
  }

  /** A file that appears in another partition stays unseen, until a sync looks at everything. */
  private static void assertListsOnlyWhatIsWritten(
      ListeningJob job, String table, String folder, Session.Action write) throws IOException {
    Path partition = Path.of(folder, "day=0");
    FileTime modified = Files.getLastModifiedTime(partition);
    try (Stream<Path> files = Files.list(partition)) {
      Path file =
          files
              .filter(each -> each.getFileName().toString().startsWith("part-"))
              .findFirst()
              .orElseThrow();
      Files.copy(file, partition.resolve(UUID.randomUUID() + ".parquet"));
    }
    // An object store's folders have no time that could give the file away.
    Files.setLastModifiedTime(partition, modified);
    int before = job.linesWith("Synced ").size();
    job.session().run(write);
    job.await("three syncs", () -> job.linesWith("Synced ").size() == before + 3);
    assertThat(job.linesWith("Synced ").subList(before, before + 3))
        .allMatch(line -> line.contains(": 1 files added"));
    assertThat(job.isCurrent(table)).isFalse();

    job.sync(table);
    assertThat(job.isCurrent(table)).isTrue();
  }

  private void streamToFiles(ListeningJob job) {
    String folder = stream;
    String input = Workspace.newPath("input").toString();
    String checkpoint = Workspace.newPath("checkpoint").toString();
    for (int batch = 0; batch < 2; batch++) {
      job.session().run(write(input, "append", "id", batch, batch + 1));
      job.assertMirrors(
          folder,
          "a micro-batch",
          spark -> {
            DataStreamWriter<?> writer =
                spark
                    .readStream()
                    .schema("id LONG, name STRING, day INT")
                    .parquet(input)
                    .writeStream();
            // Spark 4 has changed this method's return type.
            DataStreamWriter.class
                .getMethod("option", String.class, String.class)
                .invoke(writer, "checkpointLocation", checkpoint);
            StreamingQuery query = writer.start(folder);
            query.processAllAvailable();
            query.stop();
          });
    }
    assertThat(ParquetJudge.assertMirrored(ParquetJudge.contents(job.session(), folder), folder))
        .hasSize(2);
  }
}
