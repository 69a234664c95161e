package org.apache.xtable.benchmarks.spark;

import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.spark.XTable;

/** One call of the Java API in a driver, which returns its milliseconds. */
record TimedSync(String path, String target) implements Session.Query<Double> {
  @Override
  public Double run(SparkSession spark) {
    long start = System.nanoTime();
    List<SyncResult> results =
        XTable.table(spark, path).targets(TableFormat.valueOf(target)).sync();
    double millis = (System.nanoTime() - start) / 1e6;
    if (results.get(0).status() != SyncStatus.SYNCED) {
      throw new IllegalStateException(results.toString());
    }
    return millis;
  }
}
