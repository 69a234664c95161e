package org.apache.xtable.it.listener;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkFailure;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever a job does to a Parquet table, the listener leaves all three mirrors exact. Statements
 * come in bursts, so that syncs run beside writes and are told of several at once.
 */
@Rotating
class ITParquetHistories {
  private static final int FIRST_SEED = Integer.getInteger("xtable.seed", 1);
  private static final int SEEDS = Integer.getInteger("xtable.seeds", 2);
  private static final int BURSTS = Integer.getInteger("xtable.changes", 8);
  private static final List<String> AREAS = List.of("'n'", "'s e'", "'a/b'", "'x=1'", "NULL");

  @ParameterizedTest
  @MethodSource("org.apache.xtable.it.harness.SparkLine#full")
  void everyMirrorEqualsItsSource(SparkLine line) {
    Path lake = Workspace.newFolder("lake");
    try (ListeningJob job =
        new ListeningJob(
            ListeningJob.listening(line)
                .conf("spark.sql.warehouse.dir", lake.toString())
                .conf("spark.xtable.tables", "default.named*," + lake + "/folder*")
                .conf("spark.xtable.sourceFormat", "PARQUET")
                .conf("spark.xtable.retainedVersions", "2"))) {
      for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
        History history = new History(job, lake, seed);
        try {
          history.run();
        } catch (AssertionError | SparkFailure failure) {
          throw new AssertionError(
              "Seed " + seed + ", after:\n" + String.join("\n", history.story), failure);
        }
      }
    }
  }

  /** An even seed's table has a name, and an odd one's only a folder. */
  private static final class History {
    private final ListeningJob job;
    private final Random random;
    private final boolean isNamed;
    private final String folder;
    private final String table;
    private final List<String> story = new ArrayList<>();
    private int addedColumns;

    History(ListeningJob job, Path lake, int seed) {
      this.job = job;
      this.random = new Random(seed);
      this.isNamed = seed % 2 == 0;
      String name = (isNamed ? "named" : "folder") + Math.abs(seed);
      this.folder = lake.resolve(name).toString();
      this.table = isNamed ? name : folder;
    }

    void run() {
      if (isNamed) {
        sql(
            "CREATE TABLE $t (id LONG, tags ARRAY<STRING>, at TIMESTAMP, day INT, area STRING) USING parquet PARTITIONED BY (day, area)");
      }
      for (int burst = 0; burst < BURSTS; burst++) {
        for (int left = random.nextInt(4); left > 0; left--) {
          if (isNamed) {
            changeByName();
          } else {
            changeByPath();
          }
        }
        // By path, Spark cannot read a folder that has no file.
        write("append", "static");
        job.await("the mirrors", () -> job.isCurrent(table));
        story.add("judged");
        assertThat(ParquetJudge.assertMirrored(ParquetJudge.contents(job.session(), table), folder))
            .isNotEmpty();
        assertThat(job.errors()).isEmpty();
      }
    }

    private void changeByName() {
      int day = random.nextInt(3);
      switch (random.nextInt(7)) {
        case 0 -> sql("ALTER TABLE $t ADD COLUMNS (added" + addedColumns++ + " DOUBLE)");
        case 1 -> sql("ALTER TABLE $t DROP IF EXISTS PARTITION (day = " + day + ", area = 'n')");
        case 2 -> sql("ALTER TABLE $t ADD IF NOT EXISTS PARTITION (day = " + day + ", area = 'n')");
        case 3 -> sql("TRUNCATE TABLE $t");
        case 4 -> {
          sql("SET spark.sql.sources.partitionOverwriteMode=static");
          sql("INSERT OVERWRITE $t PARTITION (day = " + day + ", area) " + rows(""));
        }
        default -> overwrite();
      }
    }

    private void changeByPath() {
      switch (random.nextInt(4)) {
        case 0 -> {
          addedColumns++;
          write("append", "static");
        }
        case 1 -> {
          String query = rows("");
          String partition = folder + "/day=" + random.nextInt(3);
          story.add("overwrite " + partition + " with " + query);
          job.session()
              .run(
                  spark ->
                      spark
                          .sql(query)
                          .write()
                          .mode("overwrite")
                          .partitionBy("area")
                          .parquet(partition));
        }
        default -> overwrite();
      }
    }

    private void overwrite() {
      write("overwrite", random.nextInt(3) == 0 ? "static" : "dynamic");
    }

    private void write(String mode, String scope) {
      String query = rows("CAST(id % 3 AS INT) AS day, ");
      String target = table;
      sql("SET spark.sql.sources.partitionOverwriteMode=" + scope);
      story.add(mode + " " + query);
      if (isNamed) {
        job.session().run(spark -> spark.sql(query).write().mode(mode).insertInto(target));
      } else {
        job.session()
            .run(
                spark ->
                    spark.sql(query).write().mode(mode).partitionBy("day", "area").parquet(target));
      }
    }

    /** The first row always has an area, since Spark finds no type for a column of nulls. */
    private String rows(String day) {
      String values =
          IntStream.range(0, 1 + random.nextInt(4))
              .mapToObj(
                  row ->
                      "(%dL, %s)"
                          .formatted(
                              random.nextInt(1000),
                              AREAS.get(random.nextInt(AREAS.size() - (row == 0 ? 1 : 0)))))
              .collect(joining(", "));
      String added =
          IntStream.range(0, addedColumns)
              .mapToObj(i -> "id / 4 AS added" + i + ", ")
              .collect(joining());
      return "SELECT id, array(area, 't') AS tags, timestamp_seconds(id) AS at, %s%sarea FROM VALUES %s AS v(id, area)"
          .formatted(added, day, values);
    }

    private void sql(String statement) {
      story.add(statement);
      job.session().sql(statement.replace("$t", table));
    }
  }
}
