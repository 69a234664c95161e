package org.apache.xtable.it.listener;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;

/**
 * A job with one format's jar, the bundle and the listener, whose sweep never hides a lost hint.
 */
final class ListeningJob implements AutoCloseable {
  static final String LISTENER = "org.apache.xtable.spark.XTableSyncListener";
  static final String ALL_TARGETS = "HUDI,ICEBERG,DELTA";

  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final LiveSpark spark;

  ListeningJob(SparkLaunch launch) {
    this.spark = LiveSpark.start(launch);
  }

  static SparkLaunch launch(SparkLine line, Format format) {
    return mirroring(SparkLaunch.on(line).writing(format));
  }

  /** With no format's jar. */
  static SparkLaunch launch(SparkLine line) {
    return mirroring(SparkLaunch.on(line));
  }

  private static SparkLaunch mirroring(SparkLaunch job) {
    return LiveSpark.tuned(job.withBundle())
        .conf("spark.sql.catalog." + Format.ICEBERG_CATALOG + ".cache-enabled", "true")
        .conf("spark.databricks.delta.retentionDurationCheck.enabled", "false")
        .conf("spark.sql.maxPlanStringLength", "100000")
        .conf("spark.xtable.targets", ALL_TARGETS)
        .conf("spark.xtable.sync.sweepInterval", "1h");
  }

  static SparkLaunch listening(SparkLine line, Format format) {
    return launch(line, format).conf("spark.sql.queryExecutionListeners", LISTENER);
  }

  static SparkLaunch listening(SparkLine line) {
    return launch(line).conf("spark.sql.queryExecutionListeners", LISTENER);
  }

  LiveSpark spark() {
    return spark;
  }

  Session session() {
    return spark.session();
  }

  void set(String setting, String value) {
    session().run(active -> active.conf().set("spark.xtable." + setting, value));
  }

  /** Runs each statement, and waits until the listener has mirrored it. */
  void assertMirrors(String table, String... statements) {
    for (String statement : statements) {
      assertMirrors(table, statement, active -> active.sql(statement).collect());
    }
  }

  /** Runs a write, and waits until the listener has logged a sync and left nothing to do. */
  void assertMirrors(String table, String what, Session.Action write) {
    flush();
    long before = linesWith("Synced ").size();
    session().run(write);
    await(what + " to be mirrored", () -> linesWith("Synced ").size() > before && isCurrent(table));
  }

  void await(String what, BooleanSupplier condition) {
    flush();
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!condition.getAsBoolean()) {
      if (Instant.now().isAfter(deadline)) {
        throw new AssertionError("Waited in vain for " + what + ". Errors: " + errors());
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
    }
  }

  /** Waits until the listener has seen every event so far. */
  void flush() {
    session()
        .run(active -> active.sparkContext().listenerBus().waitUntilEmpty(PATIENCE.toMillis()));
  }

  boolean isCurrent(String table) {
    return wasCurrent(table, true);
  }

  /** Syncs through the Java API. */
  void sync(String table) {
    wasCurrent(table, false);
  }

  private boolean wasCurrent(String table, boolean isDryRun) {
    return session()
        .call(
            active -> {
              Class<?> api = Class.forName("org.apache.xtable.spark.XTable");
              Object sync =
                  api.getMethod("table", SparkSession.class, String.class)
                      .invoke(null, active, table);
              Object request = api.getMethod("dryRun", boolean.class).invoke(sync, isDryRun);
              return ((List<?>) api.getMethod("sync").invoke(request))
                  .stream()
                      .allMatch(result -> ((SyncResult) result).status() == SyncStatus.UP_TO_DATE);
            });
  }

  List<String> errors() {
    return linesWith("ERROR XTable");
  }

  List<String> linesWith(String text) {
    return spark.jvm().output().lines().filter(line -> line.contains(text)).toList();
  }

  @Override
  public void close() {
    spark.close();
  }
}
