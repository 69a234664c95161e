package org.apache.xtable.spark.interop;

import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import scala.Option;

/** Catalogs and readers find their Spark session through the thread, which may be the job's. */
public final class ActiveSession {
  private ActiveSession() {}

  /** Runs an action with the session active, and then gives the thread its earlier one back. */
  public static <T> T during(SparkSession session, Supplier<T> action) {
    Option<SparkSession> previous = SparkSession.getActiveSession();
    SparkSession.setActiveSession(session);
    try {
      return action.get();
    } finally {
      if (previous.isDefined()) {
        SparkSession.setActiveSession(previous.get());
      } else {
        SparkSession.clearActiveSession();
      }
    }
  }
}
