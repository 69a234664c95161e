package org.apache.xtable.it.exactness.side;

import static java.util.stream.Collectors.joining;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.fixture.Mirrors;
import org.apache.xtable.it.harness.ForklessFileSystem;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each release of Hudi merges logs in its own way, and a sync follows the one in its job. */
@Rotating
class ITHudiReleases {
  private static final String COLUMNS =
      "id INT, a STRING, n INT, seq BIGINT, _hoodie_is_deleted BOOLEAN";
  private static final String SUMMING = ", payloadClass = '" + SummingPayload.class.getName() + "'";

  record Release(SparkLine line, String part) {}

  /** The other tests have the newest Hudi of Spark 3.5. */
  static Stream<Release> releases() {
    return SparkLine.full().stream()
        .flatMap(
            line ->
                Stream.of("hudi", "hudi-0.15", "hudi-1.0")
                    .filter(line::has)
                    .map(part -> new Release(line, part)))
        .filter(release -> !release.equals(new Release(SparkLine.SPARK_3_5, "hudi")));
  }

  private static SparkLaunch launch(SparkLine line, String part) {
    return LiveSpark.tuned(SparkLaunch.on(line))
        // Hudi 0.15 cannot read without it.
        .conf("spark.sql.codegen.wholeStage", "true")
        .part(part)
        .part(DELTA.id())
        .part(ICEBERG.id())
        .withBundle()
        .classpathLast(List.of(Workspace.classFolder(SummingPayload.class)));
  }

  private static Path create(Session writer, String name, String properties) {
    Path path = Workspace.newPath(name);
    writer.sql(
        "SET hoodie.metadata.enable = false",
        "SET hoodie.compact.inline = false",
        "SET hoodie.parquet.small.file.limit = 0",
        "SET hoodie.spark.sql.insert.into.operation = upsert",
        "CREATE TABLE %s (%s) USING hudi LOCATION '%s'".formatted(name, COLUMNS, path)
            + " TBLPROPERTIES (type = 'mor', primaryKey = 'id', preCombineField = 'seq'%s)"
                .formatted(properties),
        "INSERT INTO "
            + name
            + " SELECT /*+ COALESCE(1) */ id, 'old', 1, 5L, false FROM range(1, 9, 1, 1)");
    return path;
  }

  /** Has newer and late updates and deletes, of base rows and of logged ones. */
  private static void log(Session writer, String name) {
    writer.sql(
        """
        INSERT INTO %s VALUES (1, 'new', 10, 7L, false), (2, 'late', 10, 4L, false), (3, 'late', 10, 4L, true),
        (4, 'gone', 10, 7L, true), (5, 'new', 10, 8L, false), (6, 'gone', 10, 7L, true), (7, 'new', 10, 6L, false)
        """
            .formatted(name),
        """
        INSERT INTO %s VALUES (1, 'between', 100, 6L, false), (4, 'late', 100, 6L, false), (5, 'late', 100, 6L, true),
        (6, 'back', 100, 9L, false), (7, NULL, 100, 9L, false)
        """
            .formatted(name));
  }

  private static void assertMirrored(LiveSpark spark, Path path) {
    assertThat(TableFiles.list(path, "\\.[^.].*\\.log\\..*")).isNotEmpty();
    new Mirrors(spark, Read.of(HUDI, path), spec -> spec.sideFiles(true)).assertSynced();
  }

  @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
  @MethodSource("releases")
  void logsAreMergedAsTheJobsHudiDoes(Release release) {
    try (LiveSpark spark = LiveSpark.start(launch(release.line(), release.part()))) {
      Session writer = spark.session(HUDI);
      Path events = create(writer, "events", "");
      log(writer, "events");
      writer.sql("DELETE FROM events WHERE id = 8");
      Path sums = create(writer, "sums", SUMMING);
      log(writer, "sums");
      assertAll(
          () -> assertMirrored(spark, events),
          () -> assertThat(writer.sql("SELECT n FROM sums WHERE id = 2")).containsExactly("11"),
          () -> assertMirrored(spark, sums));
      if (Files.isDirectory(events.resolve(".hoodie/timeline"))) {
        assertMirrored(spark, logSomeColumns(writer));
      }
    }
  }

  /** Takes Hudi 1.0, whose reader fails on such a log in a table that has a delete marker. */
  private static Path logSomeColumns(Session writer) {
    Path path = Workspace.newPath("merges");
    writer.sql(
        """
        CREATE TABLE merges USING hudi LOCATION '%s' TBLPROPERTIES (type = 'mor', primaryKey = 'id', preCombineField = 'seq')
        AS SELECT id, 'old' AS a, 'old' AS b, 5L AS seq FROM range(1, 4, 1, 1)
        """
            .formatted(path),
        """
        MERGE INTO merges t USING (SELECT * FROM VALUES (1L, 'new', 7L), (2L, 'late', 4L) AS s(id, a, seq)) s
        ON t.id = s.id WHEN MATCHED THEN UPDATE SET t.a = s.a, t.seq = s.seq
        """);
    return path;
  }

  @Test
  void executorsMergeByTheJobsPayloadClass() throws IOException {
    SparkLine line = SparkLine.SPARK_3_5;
    assumeThat(SparkLine.full()).contains(line);
    SparkLaunch launch =
        launch(line, HUDI.id())
            .configuredFor(HUDI)
            .extension("org.apache.xtable.spark.XTableExtensions");
    Path events = Files.createDirectory(launch.folder().resolve("events"));
    String classPath =
        Stream.concat(
                line.formats().stream().map(format -> line.folder(format.id()).resolve("*")),
                Stream.of(
                    Workspace.classFolder(SummingPayload.class),
                    Workspace.classFolder(ForklessFileSystem.class, ForklessFileSystem.Raw.class)))
            .map(Path::toString)
            .collect(joining(File.pathSeparator));
    launch
        .conf("spark.master", "local-cluster[1,2,1024]")
        .conf("spark.executor.extraClassPath", classPath)
        .conf("spark.executor.extraJavaOptions", String.join(" ", SparkLaunch.defaultJvmOptions()))
        .conf("spark.eventLog.enabled", "true")
        .conf("spark.eventLog.dir", events.toString())
        .conf("spark.xtable.sideFiles", "true")
        .conf("spark.xtable.sync.driverMegabytes", "1");
    try (LiveSpark job = LiveSpark.start(launch)) {
      Path sums = create(job.session(), "sums", SUMMING);
      log(job.session(), "sums");
      job.session().sql("INSERT INTO sums SELECT 8, repeat('x', 1100000), 10, 9L, false");
      assertThat(job.session().sql("CALL xtable.sync('" + sums + "', 'ICEBERG')"))
          .singleElement()
          .asString()
          .startsWith("ICEBERG|SYNCED");
      Judge judge = new Judge(job, Judge.Depth.ROWS);
      assertThat(judge.assertMirrored(Read.of(HUDI, sums), ICEBERG).rows())
          .anyMatch(row -> row.contains("n=111"));
      assertThat(job.finish()).doesNotContain("Executors failed on", "ERROR XTable");
    }
    assertThat(TableFiles.text(TableFiles.list(events, "app-.*").get(0)).lines())
        .anyMatch(
            event ->
                event.contains("SparkListenerJobStart")
                    && event.contains("XTable: write the side files"));
  }
}
