package org.apache.xtable.it.exactness.readers;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Spark 3.4 with Hudi 0.14, Iceberg 1.5 and Delta 2.4, against mirrors written under Spark 3.5. */
@Rotating
class ITOlderReaders {
  /** By the order of its listing, Hudi first meets our guard, or two names that it cannot parse. */
  private static final String WITHOUT_METADATA_TABLE =
      "set-hoodie.metadata.enable-to-true|Pair.getValue";

  /** Lives in the forked JVM. */
  private static final Map<String, StreamingQuery> STREAMS = new ConcurrentHashMap<>();

  private static LiveSpark older;

  @BeforeAll
  static void startOlderSpark() {
    older =
        LiveSpark.start(LiveSpark.tuned(SparkLaunch.on(SparkLine.of("3.4_2.12")).withAllFormats()));
  }

  @AfterAll
  static void stopOlderSpark() {
    older.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"DELTA", "ICEBERG"})
  void hudi014ReadsAMirrorThroughItsMetadataTable(Format source) {
    SourceTable table =
        write(new SourceTable(SparkLine.SPARK_3_5, source, "older").withHudiBounds())
            .sql("UPDATE $t SET name = 'c' WHERE id = 1")
            .sync();
    Read mirror = table.read(HUDI).option("hoodie.metadata.enable", "true");

    Contents contents = table.contents();
    new Judge(older).assertExact(contents, mirror);
    new Judge(older).assertExact(contents, mirror.option("hoodie.enable.data.skipping", "true"));

    assertThatThrownBy(() -> new Judge(older).contents(table.read(HUDI)))
        .as("without the option it fails, and does not return an empty table")
        .hasMessageFindingMatch(WITHOUT_METADATA_TABLE);
  }

  @Test
  void hudi014FailsUnderAnyPartitionFilterWithoutItsMetadataTable() {
    SourceTable table =
        new SourceTable(SparkLine.SPARK_3_5, DELTA, "guards")
            .partitionedBy("day, part")
            .create("id INT, day INT, part STRING");
    table.insert("(1, 1, 'a')").sync().insert("(2, 2, 'b'), (3, 2, NULL)").sync();
    String path = table.path().toString();

    for (String filter : List.of("day = 1 AND part = 'a'", "day = 2", "part > 'a'")) {
      assertThatThrownBy(
              () ->
                  older
                      .session(HUDI)
                      .<Long>call(
                          spark -> spark.read().format("hudi").load(path).where(filter).count()),
              filter)
          .hasMessageFindingMatch(WITHOUT_METADATA_TABLE);
    }
    new Judge(older)
        .assertExact(table.contents(), table.read(HUDI).option("hoodie.metadata.enable", "true"));
  }

  /** Long values make the list of files outgrow a block, whose first key is then looked up. */
  @Test
  void hudi014ReadsAMetadataTableOfSeveralBlocks() {
    SourceTable table =
        new SourceTable(SparkLine.SPARK_3_5, DELTA, "blocks")
            .withHudiBounds()
            .partitionedBy("part")
            .createAs(
                "SELECT id, -id AS a, id % 7 AS b, lpad(id, 240, 'x') AS part FROM range(0, 300, 1, 1)")
            .sync();

    Read mirror =
        table
            .read(HUDI)
            .option("hoodie.metadata.enable", "true")
            .option("hoodie.enable.data.skipping", "true");
    new Judge(older, Judge.Depth.ROWS).assertExact(table.contents(), mirror);
  }

  @Test
  void iceberg15ReadsPositionDeletes() {
    assertDeletesAreRead(DELTA, ICEBERG);
  }

  @Test
  void iceberg15FindsTheNullsOfARequiredFieldInANullStruct() {
    SourceTable table = new SourceTable(SparkLine.SPARK_3_5, HUDI, "older");
    table
        .save(
            "SELECT id, IF(id = 0, NULL, named_struct('a', id)) AS s FROM range(2)",
            "append",
            Map.of("hoodie.table.name", "older", "hoodie.metadata.enable", "false"))
        .sync();
    String path = table.path().toString();

    assertThat(
            older
                .session(ICEBERG)
                .<Long>call(
                    spark ->
                        spark.read().format("iceberg").load(path).where("s.a IS NULL").count()))
        .isEqualTo(1);
  }

  /** So many values overflow Parquet's dictionary. */
  @Test
  void iceberg15ReadsManyInt96Timestamps() {
    SourceTable table =
        new SourceTable(SparkLine.SPARK_3_5, DELTA, "int96")
            .createAs(
                "SELECT id, IF(id % 7 = 0, NULL, timestamp_seconds(1900000000 + id DIV 5)) z FROM range(0, 600000, 1, 1)")
            .sync();
    String path = table.path().toString();
    String exact = "z <=> IF(id % 7 = 0, NULL, timestamp_seconds(1900000000 + id DIV 5))";

    assertThat(
            older
                .session(ICEBERG)
                .<Long>call(
                    spark -> spark.read().format("iceberg").load(path).where(exact).count()))
        .isEqualTo(600_000);
  }

  @Test
  void delta24ReadsDeletionVectors() {
    assertDeletesAreRead(ICEBERG, DELTA);
  }

  @Test
  void delta24ReadsARenamedColumnAndRefusesAReusedName() {
    SourceTable table = write(ICEBERG).sql("ALTER TABLE $t RENAME COLUMN name TO label");
    table.mirrors().sync();
    new Judge(older).assertExact(table.contents(), table.read(DELTA));

    table.sql("ALTER TABLE $t ADD COLUMN name STRING").mirrors().sync();

    assertThatThrownBy(() -> new Judge(older).contents(table.read(DELTA)))
        .hasMessageContaining("vacuumProtocolCheck");
    new Judge(table.spark()).assertExact(table.contents(), table.read(DELTA));
  }

  @Test
  void aDelta24StreamStopsWhereAPartitionColumnEndsAsOnDeltasOwnTable() {
    SourceTable own = partitioned(DELTA);
    SourceTable source = partitioned(ICEBERG).sync();
    startStream("own", own, false);
    startStream("own_heedless", own, true);
    startStream("mirror", source, false);
    startStream("mirror_heedless", source, true);

    own.save("SELECT 2 AS id, 'b' AS part", "overwrite", Map.of("overwriteSchema", "true"));
    source.sql("ALTER TABLE $t DROP PARTITION FIELD part").insert("(2, 'b')").sync();

    assertThatThrownBy(() -> streamed("own")).hasMessageContaining("Detected a data update");
    assertThatThrownBy(() -> streamed("mirror"))
        .hasMessageContaining("_partition-columns-change-here");
    assertThat(streamed("mirror_heedless"))
        .isEqualTo(streamed("own_heedless"))
        .containsExactly("1|a", "2|null");
    new Judge(older).assertExact(source.contents(), source.read(DELTA));
  }

  private static SourceTable partitioned(Format format) {
    return new SourceTable(SparkLine.SPARK_3_5, format, "stream")
        .partitionedBy("part")
        .create("id INT, part STRING")
        .insert("(1, 'a')");
  }

  private static void startStream(String name, SourceTable table, boolean ignoresChanges) {
    String path = table.path().toString();
    older
        .session(DELTA)
        .run(
            spark -> {
              Dataset<Row> rows =
                  spark
                      .readStream()
                      .format("delta")
                      .option("ignoreChanges", ignoresChanges)
                      .load(path);
              STREAMS.put(name, rows.writeStream().format("memory").queryName(name).start());
              STREAMS.get(name).processAllAvailable();
            });
  }

  /** Ends a stream once it has caught up, and returns its rows. */
  private static List<String> streamed(String name) {
    Session delta = older.session(DELTA);
    delta.run(
        spark -> {
          StreamingQuery stream = STREAMS.remove(name);
          stream.processAllAvailable();
          stream.stop();
        });
    return delta.sql("SELECT id, part FROM " + name + " ORDER BY id");
  }

  /** Without logging, this VACUUM makes no commit, so it never checks the writer features. */
  @Test
  void unloggedVacuumOfADeltaMirrorDeletesNothing() {
    SourceTable table = write(ICEBERG).sql("DELETE FROM $t WHERE id = 1").sync();
    Map<Path, Long> before = TableFiles.checksums(table.path());
    before.keySet().forEach(file -> file.toFile().setLastModified(1000));

    Session delta = older.session(DELTA);
    delta.sql("SET spark.databricks.delta.vacuum.logging.enabled = false");
    delta.sql("VACUUM delta.`" + table.path() + "`");
    assertThatThrownBy(() -> delta.sql("VACUUM delta.`" + table.path() + "` RETAIN 0 HOURS"))
        .hasMessageContaining("such a low retention period");

    assertThat(TableFiles.checksums(table.path())).isEqualTo(before);
  }

  private static void assertDeletesAreRead(Format source, Format target) {
    SourceTable table = write(new SourceTable(SparkLine.SPARK_3_5, source, "older").mergeOnRead());
    table.sql("DELETE FROM $t WHERE id IN (1, 4)").mirrors().sync();
    Contents contents = table.contents();
    assertThat(contents.rows()).hasSize(2);
    new Judge(older).assertExact(contents, table.read(target));
  }

  private static SourceTable write(Format source) {
    return write(new SourceTable(SparkLine.SPARK_3_5, source, "older"));
  }

  private static SourceTable write(SourceTable table) {

    table.partitionedBy("part").create("id INT, name STRING, ts TIMESTAMP, part STRING");
    return table
        .insert(
            """
            (1, 'a', TIMESTAMP'2024-01-01 00:00:00.000500', 'x'), (2, NULL, NULL, 'x'),
            (3, 'b', TIMESTAMP'2020-01-01', 'New York'), (4, 'd', NULL, 'New York')
            """)
        .sync();
  }
}
