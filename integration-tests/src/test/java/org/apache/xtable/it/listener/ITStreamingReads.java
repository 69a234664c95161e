package org.apache.xtable.it.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stream that reads a mirror sees appended rows once, and nothing from a compaction. */
class ITStreamingReads {
  private static final SparkLine LINE = SparkLine.SPARK_3_5;

  @ParameterizedTest(name = "{0} to {1}")
  @CsvSource({"ICEBERG, DELTA", "DELTA, ICEBERG", "HUDI, DELTA", "HUDI, ICEBERG"})
  void appendsArriveOnceAcrossCompactions(Format source, Format target) {
    LiveSpark spark = LiveSpark.shared(LINE);
    Warehouse db = Warehouse.create(source);
    Session writer = spark.session(source);
    String insert = "INSERT INTO " + db.name("t") + " VALUES ";
    String compact =
        switch (source) {
          case DELTA -> "OPTIMIZE " + db.name("t");
          case HUDI -> "CALL run_clustering(table => '" + db.name("t") + "')";
          case ICEBERG ->
              "CALL ice.system.rewrite_data_files(table => '"
                  + db.name("t")
                  + "', options => map('rewrite-all', 'true'))";
        };
    // By default, Hudi inserts by rewriting a small file.
    String create = db.createTable("t", "", "'hoodie.parquet.small.file.limit' = '0'");
    BundleSync sync = new BundleSync(spark, db.path("t"), List.of(target), table -> table);

    writer.sql(db.createDatabase(), create + " AS SELECT 1L AS id", insert + "(2)");
    sync.run();
    assertThat(newRows(spark, db, target)).containsExactlyInAnyOrder(1L, 2L);

    writer.sql(compact);
    assertThat(sync.run().get(target).filesRemoved()).isEqualTo(2);
    // A backlog: these three commits reach the mirror in one sync.
    writer.sql(insert + "(3)", compact, insert + "(4)");
    sync.run();
    assertThat(newRows(spark, db, target)).containsExactlyInAnyOrder(3L, 4L);
  }

  /** Hudi streams by the commit times in its own files, which another format's files lack. */
  @Test
  void hudiRefusesToStreamAMirror() {
    LiveSpark spark = LiveSpark.shared(LINE);
    Warehouse db = Warehouse.create(Format.ICEBERG);
    spark
        .session(Format.ICEBERG)
        .sql(db.createDatabase(), db.createTable("t", "") + " AS SELECT 1L AS id");
    new BundleSync(spark, db.path("t"), List.of(Format.HUDI), table -> table).run();

    assertThatThrownBy(() -> newRows(spark, db, Format.HUDI))
        .hasMessageContaining("meta fields are disabled");
  }

  /** Resumes the table's one stream, until it has read all there is. */
  private static List<Long> newRows(LiveSpark live, Warehouse db, Format mirror) {
    return live.session(mirror)
        .call(
            spark -> {
              List<Long> ids = new CopyOnWriteArrayList<>();
              VoidFunction2<Dataset<Row>, Long> collect =
                  (batch, number) ->
                      batch.select("id").collectAsList().forEach(row -> ids.add(row.getLong(0)));
              StreamingQuery stream =
                  spark
                      .readStream()
                      .format(mirror.id())
                      .load(db.path("t"))
                      .writeStream()
                      .option("checkpointLocation", db.path("checkpoint"))
                      .foreachBatch(collect)
                      .start();
              try {
                stream.processAllAvailable();
              } finally {
                stream.stop();
              }
              return ids;
            });
  }
}
