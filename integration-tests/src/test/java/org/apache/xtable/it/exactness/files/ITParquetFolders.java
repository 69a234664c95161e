package org.apache.xtable.it.exactness.files;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.fixture.Selection;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Folders of plain Parquet files, by path, against Spark's own reader with a merged schema. */
class ITParquetFolders {
  private static final String ZONE = "America/Los_Angeles";

  static List<SparkLine> lines() {
    return Selection.lines(Format.DELTA, "3.3", "plain files");
  }

  /** A folder that Spark writes, with one handle for all of its syncs. */
  private static final class Folder {
    final Path path = Workspace.newPath("plain files");
    final LiveSpark spark;
    final Session job;
    final List<Format> targets;
    final BundleSync sync;

    Folder(SparkLine line) {
      this(line, spec -> spec);
    }

    Folder(SparkLine line, BundleSync.Settings settings) {
      spark = LiveSpark.shared(line);
      job = spark.session(Format.DELTA);
      targets = Stream.of(Format.values()).filter(format -> line.has(format.id())).toList();
      sync =
          new BundleSync(
              spark,
              path.toString(),
              targets,
              spec -> settings.apply(spec.writerZone(ZoneId.of(ZONE))));
    }

    /** Appends the query's rows, as one file for each partition. */
    void write(String query, String... partitionBy) {
      String folder = path.toString();
      job.run(
          session ->
              session
                  .sql(query)
                  .coalesce(1)
                  .write()
                  .mode("append")
                  .partitionBy(partitionBy)
                  .parquet(folder));
    }

    /** Puts the query's rows in a file of this name, with no checksum beside it. */
    Path put(String name, String query) throws IOException {
      Path staged = Workspace.newPath("staged");
      String folder = staged.toString();
      job.run(session -> session.sql(query).coalesce(1).write().parquet(folder));
      Path file = path.resolve(name);
      Files.createDirectories(file.getParent());
      return Files.move(
          TableFiles.list(staged, "part-.*\\.parquet").get(0),
          file,
          StandardCopyOption.REPLACE_EXISTING);
    }

    void copy(Path file, String name) throws IOException {
      Files.createDirectories(path.resolve(name).getParent());
      Files.copy(file, path.resolve(name));
    }

    /** Reads the source after the sync, in a session that has Delta's extension, as a job may. */
    List<String> assertMirrored() {
      Map<Format, BundleSync.Result> results = sync.run();
      String folder = path.toString();
      Contents source =
          job.call(
              session -> {
                SparkSession reader = session.newSession();
                reader.conf().set("spark.sql.session.timeZone", ZONE);
                // The judge asks for a source's format only to allow for Hudi's order of columns.
                return new Contents(
                    Format.DELTA, reader.read().option("mergeSchema", "true").parquet(folder));
              });
      List<String> faults = new ArrayList<>();
      results.forEach(
          (target, result) -> {
            if (result.status() == SyncStatus.SYNCED) {
              new Judge(spark)
                  .differences(source, Selection.mirror(spark.line(), target, result.location()))
                  .forEach(difference -> faults.add(target + ": " + difference));
            } else {
              faults.add(target + ": " + result);
            }
          });
      assertThat(faults).as("%s on %s", path, spark).isEmpty();
      return source.rows();
    }
  }

  @ParameterizedTest
  @MethodSource("lines")
  void partitionsAndColumnsAreSparks(SparkLine line) throws IOException {
    Folder folder = new Folder(line);
    String nulls = "__HIVE_DEFAULT_PARTITION__";
    Path first =
        folder.put(
            "i=007/l=1/dec=1e5/dbl=1/d=2024-02-29/ts=2024-03-10/mix=1.5/s=a%2Fb %25+ü/1.parquet",
            "SELECT id, named_struct('a', id) AS st, array(id) AS list, map('k', id) AS m, TIMESTAMP'2020-01-01 00:00:00.000500' AS t, 1.5BD AS price FROM range(3)");
    folder.put(
        "i=-2/l=2147483648/dec=9223372036854775808/dbl=2.5/d="
            + nulls
            + "/ts=2024-03-10 02%3A30%3A00.5/mix=2147483648/s=01/below/_x=2.parquet",
        "SELECT 'x' AS note, id, named_struct('b', 'y', 'a', id) AS st, DATE'2024-01-01' AS day FROM range(3, 5)");
    folder.copy(
        first,
        Stream.of("i", "l", "dec", "dbl", "d", "ts", "mix", "s")
            .map(name -> name + "=" + nulls)
            .collect(joining("/", "", "/000000_0")));
    // Spark takes the columns of these two, and none of their rows.
    folder.put("top.parquet", "SELECT 9L AS id, true AS only_on_top");
    folder.put("_common_metadata", "SELECT 9L AS id, 1 AS only_in_summary");
    for (String hidden :
        List.of("_backup/1.parquet", ".trash/i=1/1.parquet", "_1.parquet", "1.parquet._COPYING_")) {
      folder.copy(first, hidden);
    }
    assertThat(folder.assertMirrored()).hasSize(8);
  }

  @Rotating
  @ParameterizedTest
  @MethodSource("lines")
  void followsSparksWrites(SparkLine line) throws IOException {
    Folder folder = new Folder(line);
    String path = folder.path.toString();
    folder.write(
        "SELECT id, element_at(array('01', '02', NULL), int(id % 3) + 1) AS part FROM range(6)",
        "part");
    folder.assertMirrored();
    // The column becomes a string, so the old files' values change from 1 to 01.
    folder.write("SELECT 7L AS id, 'k=v' AS part, 'new' AS note", "part");
    folder.assertMirrored();
    folder.job.run(
        spark ->
            spark
                .sql("SELECT * FROM VALUES (8L, '01'), (9L, NULL) AS t(id, part)")
                .write()
                .mode("overwrite")
                .option("partitionOverwriteMode", "dynamic")
                .partitionBy("part")
                .parquet(path));
    assertThat(folder.assertMirrored()).hasSize(5);
    folder.put("part=02/000000_0.parquet", "SELECT 10L AS id");
    folder.assertMirrored();
    // The judge's filters would lose the row to the old file's bounds.
    folder.put("part=02/000000_0.parquet", "SELECT -11L AS id");
    folder.assertMirrored();
    folder.put("part=02/000000_0.parquet", "SELECT id FROM range(100, 200)");
    assertThat(folder.assertMirrored()).hasSize(105);
    folder.job.run(
        spark -> spark.sql("SELECT 'text' AS id").write().mode("overwrite").parquet(path));
    folder.copy(TableFiles.list(folder.path, "part-.*\\.parquet").get(0), "unread/1.parquet");
    assertThat(folder.assertMirrored()).hasSize(1);
  }

  @Rotating
  @ParameterizedTest
  @MethodSource("lines")
  void filesMayHoldTheirPartitionColumn(SparkLine line) throws IOException {
    Folder folder = new Folder(line);
    for (int n = 1; n <= 2; n++) {
      folder.put(
          "n=%d/day=2024-01-0%1$d/1.parquet".formatted(n),
          "SELECT %dL AS n, id, '2024-01-0%1$d' AS day FROM range(3)".formatted(n));
    }
    assertThat(folder.assertMirrored()).hasSize(6);
  }

  @Rotating
  @ParameterizedTest
  @MethodSource("lines")
  void sideFilesServeWhatOlderWritersLeft(SparkLine line) {
    Folder folder = new Folder(line, spec -> spec.sideFiles(true));
    folder.job.with(
        "spark.sql.parquet.datetimeRebaseModeInWrite",
        "LEGACY",
        () ->
            folder.job.with(
                "spark.sql.parquet.writeLegacyFormat",
                "true",
                () ->
                    folder.write(
                        "SELECT id, DATE'1000-01-01' AS day, array(id) AS list, smallint(id) AS small, 1.5BD AS price, 'a' AS part FROM range(3)",
                        "part")));
    // Before 3.5, Spark refuses to merge two spellings of a name.
    folder.write("SELECT 5L AS " + (line.isAtLeast("3.5") ? "ID" : "id") + ", 'b' AS part", "part");
    assertThat(folder.assertMirrored()).hasSize(4);
  }

  @Rotating
  @ParameterizedTest
  @MethodSource("lines")
  void aStreamingSinksLogIsTheListOfFiles(SparkLine line) throws IOException {
    Folder input = new Folder(line);
    Folder folder = new Folder(line);
    for (int batch = 0; batch < 3; batch++) {
      input.write("SELECT %dL AS id, '50%% off' AS part".formatted(batch));
    }
    String from = input.path.toString();
    String to = folder.path.toString();
    String checkpoint = Workspace.newPath("checkpoint").toString();
    folder.job.run(
        spark -> {
          SparkSession streaming = spark.newSession();
          streaming.conf().set("spark.sql.streaming.fileSink.log.compactInterval", "2");
          streaming.conf().set("spark.sql.streaming.checkpointLocation", checkpoint);
          streaming
              .readStream()
              .schema("id LONG, part STRING")
              .option("maxFilesPerTrigger", "1")
              .parquet(from)
              .writeStream()
              .partitionBy("part")
              .trigger(Trigger.AvailableNow())
              .start(to)
              .awaitTermination();
        });
    assertThat(folder.path.resolve("_spark_metadata/1.compact")).exists();
    folder.put("part=50%25 off/of-a-failed-task.parquet", "SELECT 9L AS id");
    assertThat(folder.assertMirrored()).hasSize(3);
  }
}
