package org.apache.xtable.benchmarks.spark;

import java.lang.management.ManagementFactory;
import org.apache.spark.sql.SparkSession;

/** Commits 2,000 times to a table that does not grow, and prints what the driver holds. */
public final class LongJob {
  static final String MARK = "held: ";
  private static final int COMMITS = 2000;
  private static final int COMMITS_PER_READING = 500;
  private static final int COMMITS_PER_EXPIRY = 100;

  private LongJob() {}

  public static void main(String[] arguments) throws Exception {
    SparkSession spark = SparkSession.builder().getOrCreate();
    String table = arguments[0];
    spark.sql("CREATE TABLE " + table + " (id BIGINT) USING iceberg");
    for (int commit = 1; commit <= COMMITS; commit++) {
      spark.sql("INSERT OVERWRITE " + table + " SELECT * FROM range(10, 20, 1, 1)");
      spark.sparkContext().listenerBus().waitUntilEmpty(60_000);
      if (commit % COMMITS_PER_EXPIRY == 0) {
        spark.sql("CALL ice.system.expire_snapshots('" + table + "', TIMESTAMP '9999-01-01', 10)");
      }
      if (commit % COMMITS_PER_READING == 0) {
        print("After %,d commits".formatted(commit));
      }
    }
    spark.stop();
    print("After spark.stop()");
  }

  private static void print(String moment) throws InterruptedException {
    // Lets the last sync end, and idle threads with it.
    Thread.sleep(3000);
    System.gc();
    long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    long threads =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().startsWith("xtable"))
            .count();
    System.out.printf("%s| %s | %d MB | %d |%n", MARK, moment, heap >> 20, threads);
  }
}
