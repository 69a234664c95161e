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

  /** Spark prefers this one, and for an extra listener calls it before it logs its settings. */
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

  /** Spark creates its extra listeners before the context is active. */
  @Override
  public void onJobStart(SparkListenerJobStart event) {
    DriverRuntime.start();
  }
}
