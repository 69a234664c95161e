package org.apache.xtable.spark;

import org.apache.spark.SparkConf;
import org.apache.spark.sql.streaming.StreamingQueryListener;
import org.apache.spark.sql.streaming.StreamingQueryListener.QueryProgressEvent;
import org.apache.spark.sql.streaming.StreamingQueryListener.QueryTerminatedEvent;
import org.apache.xtable.engine.api.PublicApi;
import org.apache.xtable.spark.trigger.DriverRuntime;

/**
 * Does what {@link XTableSyncListener} does, for {@code
 * spark.sql.streaming.streamingQueryListeners}. Naming both changes nothing.
 */
@PublicApi
public final class XTableStreamingListener extends StreamingQueryListener {
  @PublicApi
  public XTableStreamingListener() {
    DriverRuntime.start();
  }

  /** Spark calls this constructor if it exists, and passes the job's settings. */
  @PublicApi
  public XTableStreamingListener(SparkConf conf) {
    DriverRuntime.hideSecrets(conf);
    DriverRuntime.start();
  }

  @Override
  public void onQueryStarted(QueryStartedEvent event) {
    DriverRuntime.start();
  }

  // DriverRuntime's own listener gets these events from the bus, so they need nothing here.
  @Override
  public void onQueryProgress(QueryProgressEvent event) {}

  @Override
  public void onQueryTerminated(QueryTerminatedEvent event) {}
}
