package org.apache.xtable.it.listener;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job with the listener, and no setting about lists, writes them as Iceberg needs them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ITHudiLists {
  private static final String TWO_LEVELS = "parquet.avro.write-old-list-structure";
  private static final String ROW = "SELECT 1 id, 1 seq, array('a', 'b') tags";
  private static final String NULL_ELEMENT = "SELECT 1 id, 2 seq, array('a', NULL) tags";
  private static final Map<String, String> OPTIONS =
      Map.of(
          "hoodie.table.name", "t",
          "hoodie.datasource.write.recordkey.field", "id",
          "hoodie.datasource.write.precombine.field", "seq",
          "hoodie.metadata.enable", "false");

  private final SparkLine line =
      SparkLine.full().stream()
          .filter(each -> each.has("hudi") && each.isAtLeast("3.5"))
          .findFirst()
          .orElse(SparkLine.SPARK_3_5);
  private final Path listed = Workspace.newFolder("listed");
  private final ListeningJob job =
      new ListeningJob(
          ListeningJob.listening(line, HUDI)
              .conf("spark.xtable.tables", "default.listed_*," + listed + "/*")
              .conf("spark.xtable.for_delta.targets", "DELTA"));

  @AfterAll
  void noErrorWasLoggedByTheSteering() {
    try (job) {
      assertThat(job.errors()).noneMatch(error -> error.contains("XTable could not"));
    }
  }

  @Test
  void ordersWithItemsAreExactInBothMirrors() {
    Path orders = Workspace.newPath("orders");
    job.session()
        .sql(
            """
            CREATE TABLE listed_orders (
              id INT, seq BIGINT, tags ARRAY<STRING>, items ARRAY<STRUCT<sku: STRING, n: INT>>,
              attrs MAP<STRING, STRING>, region STRING)
            USING hudi PARTITIONED BY (region) LOCATION '%s'
            TBLPROPERTIES (primaryKey = 'id', preCombineField = 'seq')
            """
                .formatted(orders));
    job.assertMirrors(
        "default.listed_orders",
        """
        INSERT INTO listed_orders VALUES
          (1, 1, array('gift', 'rush'), array(named_struct('sku', 'pen', 'n', 3)), map('via', 'web'), 'north'),
          (2, 1, array(), NULL, NULL, 'south')
        """,
        "UPDATE listed_orders SET seq = 2, tags = array('late') WHERE id = 2");

    new Judge(LiveSpark.shared(line)).assertMirrored(Read.of(HUDI, orders), ICEBERG, DELTA);
    assertThat(levelsOfTags(orders)).containsExactly(3, 3, 3);
    assertThat(TableFiles.checksums(orders.resolve(".hoodie")).keySet())
        .as("the source's metadata, which must not lead another job to a class of ours")
        .noneMatch(file -> TableFiles.text(file).contains("org.apache.xtable.spark"));
    assertThat(job.session().sql("SHOW CREATE TABLE listed_orders").toString())
        .doesNotContain("org.apache.xtable.spark");
  }

  @Test
  void aTableThatIsWrittenAtTheSameTimeKeepsItsForm() {
    Path mirrored = listed.resolve("beside");
    Path other = Workspace.newPath("unlisted");
    CompletableFuture<Void> write =
        CompletableFuture.runAsync(() -> save(job.session(), other, ROW, Map.of()));
    save(job.session(), mirrored, ROW, Map.of());
    write.join();

    assertThat(levelsOfTags(mirrored)).containsExactly(3);
    assertThat(levelsOfTags(other)).containsExactly(2);
    String ofOtherWriters =
        job.session().call(spark -> spark.sessionState().newHadoopConf().get(TWO_LEVELS));
    assertThat(ofOtherWriters).isNull();
  }

  @Test
  void aNullElementIsRefusedAsHudiAloneRefusesIt() {
    Path table = listed.resolve("null_element");
    String row = "SELECT 1 id, 1 seq, %s tags, map('k', named_struct('list', %s)) deep";
    String sound = "array('a', nullif('b', 'c'))";
    save(job.session(), table, row.formatted(sound, sound), Map.of());
    assertThat(levelsOfTags(table)).containsExactly(3);

    assertRefused(job.session(), table, row.formatted(sound, "array('a', NULL)"));
    assertThat(job.linesWith("An array in column deep contains a null element")).isNotEmpty();
    if (Build.exhaustive()) {
      assertRefused(job.session(), listed.resolve("null_at_first"), NULL_ELEMENT);
      assertRefused(job.session(), Workspace.newPath("unsteered"), NULL_ELEMENT);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
  void aClusterIsSteeredOnlyIfItsExecutorsHaveTheBundle(boolean haveBundle) {
    Path table = Workspace.newPath("cluster");
    SparkLaunch launch =
        SparkLaunch.on(line)
            .writing(HUDI)
            .conf("spark.master", "local-cluster[1,1,1024]")
            .conf("spark.executor.extraClassPath", line.folder("hudi").resolve("*").toString())
            .conf(
                "spark.executor.extraJavaOptions",
                String.join(" ", SparkLaunch.defaultJvmOptions()))
            .conf("spark.sql.queryExecutionListeners", ListeningJob.LISTENER)
            .conf("spark.xtable.tables", table.toString())
            .conf("spark.xtable.targets", "ICEBERG");
    try (LiveSpark cluster =
        LiveSpark.start(
            haveBundle ? launch.withBundle() : launch.classpathLast(List.of(line.bundle())))) {
      save(cluster.session(), table, ROW, Map.of());

      assertThat(levelsOfTags(table)).containsExactly(haveBundle ? 3 : 2);
      if (haveBundle) {
        assertRefused(cluster.session(), table, NULL_ELEMENT);
      } else {
        assertThat(cluster.jvm().output()).contains("Give the executors the bundle too");
      }
      cluster.finish();
    }
  }

  private static void assertRefused(Session session, Path table, String rows) {
    assertThatThrownBy(() -> save(session, table, rows, Map.of()))
        .hasMessageContaining("Failed to write to Hudi");
  }

  @Test
  @EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
  void theFirstWriteOfAStreamOrOfANewTableHasThreeLevels() {
    Path streamed = listed.resolve("streamed");
    String target = streamed.toString();
    String work = Workspace.newFolder("stream").toString();
    job.session()
        .run(
            spark -> {
              Dataset<Row> rows = spark.sql(ROW);
              rows.write().parquet(work + "/in");
              DataStreamWriter<Row> writer =
                  spark.readStream().schema(rows.schema()).parquet(work + "/in").writeStream();
              Map<String, String> options = new HashMap<>(OPTIONS);
              options.put("checkpointLocation", work + "/checkpoint");
              // Spark 4 has changed this method's return type.
              DataStreamWriter.class.getMethod("options", Map.class).invoke(writer, options);
              writer
                  .format("hudi")
                  .trigger(Trigger.AvailableNow())
                  .start(target)
                  .awaitTermination();
            });

    assertThat(levelsOfTags(streamed)).containsExactly(3);
    assertThat(levelsOfTags(createAs("listed_copy", ""))).containsExactly(3);
    assertThat(levelsOfTags(createAs("opted_in", ", 'xtable.targets' = 'ICEBERG'")))
        .containsExactly(3);
    assertThat(levelsOfTags(createAs("not_opted_in", ""))).containsExactly(2);
  }

  @Test
  @EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
  void aTableThatAnOlderHudiMayWriteOrThatHasNoIcebergMirrorKeepsItsForm() {
    Map<String, String> older =
        Map.of("hoodie.write.table.version", "8", "hoodie.write.auto.upgrade", "false");
    save(job.session(), listed.resolve("older"), ROW, older);
    save(job.session(), listed.resolve("for_delta"), ROW, Map.of());

    assertThat(levelsOfTags(listed.resolve("older"))).containsExactly(2);
    assertThat(levelsOfTags(listed.resolve("for_delta"))).containsExactly(2);
  }

  @Test
  @EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
  void theUsersSettingWinsWhereverItIsMade() {
    Session session = job.session();
    save(session, listed.resolve("by_option"), ROW, Map.of(TWO_LEVELS, "true"));
    session.with(
        "spark.hadoop." + TWO_LEVELS,
        "true",
        () -> save(session, listed.resolve("by_session"), ROW, Map.of()));
    session.run(spark -> spark.sparkContext().hadoopConfiguration().set(TWO_LEVELS, "true"));
    try {
      save(session, listed.resolve("by_hadoop"), ROW, Map.of());
    } finally {
      session.run(spark -> spark.sparkContext().hadoopConfiguration().unset(TWO_LEVELS));
    }

    assertThat(
            List.of(
                listed.resolve("by_option"),
                listed.resolve("by_session"),
                listed.resolve("by_hadoop"),
                createAs("listed_by_property", ", '" + TWO_LEVELS + "' = 'true'")))
        .allSatisfy(table -> assertThat(levelsOfTags(table)).containsExactly(2));
  }

  @Test
  @EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
  void aJobWithoutTheBundleUpsertsInTurnWithThisOne() {
    String row =
        "SELECT %d id, %d seq, array('v%2$d') tags, array(named_struct('n', %2$d, 'at', timestamp_seconds(%2$d))) items,"
            + " array(timestamp_seconds(%2$d)) times,"
            + " array(array(%2$d)) nested, map('k', array(%2$d)) keyed";
    try (LiveSpark plain = LiveSpark.start(LiveSpark.tuned(SparkLaunch.on(line).writing(HUDI)))) {
      record Turns(String type, Session first, Session second, List<Integer> levels) {}
      // Compaction writes three levels in any job.
      for (Turns turns :
          List.of(
              new Turns("COPY_ON_WRITE", job.session(), plain.session(), List.of(3, 2, 3)),
              new Turns("MERGE_ON_READ", job.session(), plain.session(), List.of(3, 3, 3)),
              new Turns("MERGE_ON_READ", plain.session(), job.session(), List.of(2, 3, 3)))) {
        Path table = listed.resolve(turns.type() + turns.levels().get(0));
        Map<String, String> options =
            Map.of(
                "hoodie.datasource.write.table.type",
                turns.type(),
                "hoodie.compact.inline.max.delta.commits",
                "1");
        save(
            turns.first(),
            table,
            row.formatted(1, 1) + " UNION ALL " + row.formatted(2, 1),
            options);
        save(turns.second(), table, row.formatted(1, 2), options);
        save(turns.first(), table, row.formatted(1, 3), options);

        assertThat(levelsOfTags(table)).as(turns.type()).isEqualTo(turns.levels());
        String path = table.toString();
        List<String> rows =
            plain
                .session()
                .call(
                    spark ->
                        spark
                            .read()
                            .format("hudi")
                            .load(path)
                            .selectExpr(
                                "id",
                                "tags[0]",
                                "items[0].n",
                                "unix_seconds(times[0])",
                                "nested[0][0]",
                                "keyed.k[0]")
                            .collectAsList()
                            .stream()
                            .map(each -> each.mkString("|"))
                            .toList());
        assertThat(rows).containsExactlyInAnyOrder("1|v3|3|3|3|3", "2|v1|1|1|1|1");
      }
    }
  }

  /** Turns off the writer of Spark's rows, which has three levels anyway. */
  private Path createAs(String name, String properties) {
    Path table = Workspace.newPath("created");
    job.session()
        .sql(
            """
            CREATE TABLE %s USING hudi LOCATION '%s'
            TBLPROPERTIES (primaryKey = 'id', preCombineField = 'seq', 'hoodie.metadata.enable' = 'false',
              'hoodie.datasource.write.row.writer.enable' = 'false' %s) AS %s
            """
                .formatted(name, table, properties, ROW));
    return table;
  }

  private static void save(Session session, Path table, String rows, Map<String, String> options) {
    String path = table.toString();
    session.run(
        spark ->
            spark
                .sql(rows)
                .write()
                .format("hudi")
                .options(OPTIONS)
                .options(options)
                .mode("append")
                .save(path));
  }

  /** For each base file that the table ever had, the oldest first. */
  private static List<Integer> levelsOfTags(Path table) {
    return Stream.concat(Stream.of(table), TableFiles.list(table, "region=.*").stream())
        .flatMap(folder -> TableFiles.list(folder, "[^.].*_\\d{17}\\.parquet").stream())
        .sorted(Comparator.comparing(file -> file.toString().replaceFirst(".*_", "")))
        .map(ITHudiLists::levelsIn)
        .toList();
  }

  /** A footer spells a column's path as one name after the other, each after its length. */
  private static int levelsIn(Path file) {
    String bytes = TableFiles.text(file);
    boolean hasThree = bytes.contains("\4tags\4list\7element");
    assertThat(bytes.contains("\4tags\5array")).as("two levels in %s", file).isEqualTo(!hasThree);
    return hasThree ? 3 : 2;
  }
}
