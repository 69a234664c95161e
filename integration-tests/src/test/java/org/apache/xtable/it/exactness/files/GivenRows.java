package org.apache.xtable.it.exactness.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;

/**
 * A source's rows as a reader outside Spark gave them. The forked Spark loads this class, so it
 * must not name that reader.
 *
 * @param type the rows' struct type, in Spark SQL
 * @param rows plain Java values, with an array for each row or struct
 */
record GivenRows(String type, List<Object[]> rows) implements Serializable {
  /** Syncs the folder. A mirror that is not given a hold's code has to have just these rows. */
  void assertMirrored(
      LiveSpark spark, Path folder, boolean hasSideFiles, Map<Format, String> holds) {
    // The format only names the source in the judge's messages.
    Contents expected = spark.session().call(session -> new Contents(Format.DELTA, in(session)));
    new BundleSync(
            spark,
            folder.toString(),
            spark.line().formats(),
            spec -> hasSideFiles ? spec.sideFiles(true) : spec)
        .run()
        .forEach(
            (target, result) -> {
              assertThat(result.code())
                  .as("%s: %s", target, result)
                  .isEqualTo(holds.getOrDefault(target, ""));
              if (!holds.containsKey(target)) {
                assertThat(result.status())
                    .as("%s: %s", target, result)
                    .isIn(SyncStatus.SYNCED, SyncStatus.UP_TO_DATE);
                new Judge(spark, Judge.Depth.FILTERS)
                    .assertExact(expected, Read.of(target, folder));
              }
            });
  }

  /** Has Spark write them as one Parquet file, which has no field ids. */
  Path writeInto(LiveSpark spark, Path folder) throws IOException {
    String path = folder.toString();
    spark.session().run(session -> in(session).coalesce(1).write().parquet(path));
    return TableFiles.list(folder, "part-.*\\.parquet").get(0);
  }

  private Dataset<Row> in(SparkSession session) {
    return session.createDataFrame(
        rows.stream().map(row -> (Row) forSpark(row)).toList(),
        (StructType) StructType.fromDDL("row " + type).apply(0).dataType());
  }

  private static Object forSpark(Object value) {
    if (value instanceof Object[] struct) {
      return RowFactory.create(Arrays.stream(struct).map(GivenRows::forSpark).toArray());
    }
    return value instanceof List<?> list ? list.stream().map(GivenRows::forSpark).toList() : value;
  }
}
