package org.apache.xtable.benchmarks.spark;

import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** A job that knows nothing of mirrors. */
public final class BenchmarkJob {
  private static final int WRITES = 10;
  private static final long ROWS_HASHED_PER_WRITE = 22_000_000;
  private static final int QUERIES = 1000;

  private BenchmarkJob() {}

  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    String path = arguments[1];
    if (arguments[0].equals("write")) {
      for (int write = 0; write < WRITES; write++) {
        spark
            .range(ROWS_HASHED_PER_WRITE)
            .selectExpr("id % 1000 AS key", "md5(string(id + " + write + ")) AS hash")
            .groupBy("key")
            .agg(Map.of("hash", "max"))
            .toDF("key", "greatest")
            .write()
            .format("delta")
            .mode("append")
            .save(path);
      }
    } else {
      spark.read().parquet(path).createOrReplaceTempView("orders");
      for (int query = 0; query < QUERIES; query++) {
        spark.sql("SELECT * FROM orders WHERE id = " + query % 10).collectAsList();
      }
    }
    spark.stop();
  }
}
