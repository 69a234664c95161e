package org.apache.xtable.spark;

import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.util.QueryExecutionListener;
import org.apache.xtable.engine.api.PublicApi;
import org.apache.xtable.spark.trigger.DriverRuntime;

/**
 * Keeps the mirrors of the tables in {@code spark.xtable.tables} current. Name it in {@code
 * spark.sql.queryExecutionListeners} or, for a job that uses only RDDs, in {@code
 * spark.extraListeners}. One instance serves every session and stream of the driver.
 */
@PublicApi
public final class XTableSyncListener extends SparkListener implements QueryExecutionListener {
  @PublicApi
  public XTableSyncListener() {
    DriverRuntime.start();
  }

  /**
   * Spark calls this constructor if it exists. For an extra listener it does so before it logs the
   * job's settings, which is in time to hide their secrets.
   */
  @PublicApi
  public XTableSyncListener(SparkConf conf) {
    DriverRuntime.hideSecrets(conf);
    DriverRuntime.start();
  }

  @Override
  public void onSuccess(String action, QueryExecution query, long durationNanos) {
    DriverRuntime.queryEnded(query);
  }

  @Override
  public void onFailure(String action, QueryExecution query, Exception failure) {
    DriverRuntime.start();
  }

  /** An extra listener is created before the context is active, so it starts with the first job. */
  @Override
  public void onJobStart(SparkListenerJobStart event) {
    DriverRuntime.start();
  }
}
