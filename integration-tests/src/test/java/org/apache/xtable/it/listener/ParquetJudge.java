package org.apache.xtable.it.listener;

import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.judge.Contents;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;

/**
 * Compares mirrors with what a job's own Spark reads from a Parquet source. The mirrors are read on
 * a line that has every format, so the job needs no format's jar.
 */
final class ParquetJudge {
  private ParquetJudge() {}

  /** Reads a table by its name, or a folder with its merged schema, in a new session. */
  static Contents contents(Session job, String table) {
    return job.call(
        spark -> {
          SparkSession fresh = spark.newSession();
          // The judge asks for a source's format only to allow for Hudi's order of columns.
          return new Contents(
              Format.DELTA,
              table.contains("/")
                  ? fresh.read().option("mergeSchema", "true").parquet(table)
                  : fresh.table(table));
        });
  }

  /** Returns the rows. With no formats given, it checks all three. */
  static List<String> assertMirrored(Contents source, String folder, Format... targets) {
    LiveSpark readers = LiveSpark.shared(SparkLine.SPARK_3_5);
    // Delta caches a log by its path, and an overwrite starts a new one there.
    readers
        .session(Format.DELTA)
        .run(
            spark ->
                Class.forName("org.apache.spark.sql.delta.DeltaLog")
                    .getMethod("clearCache")
                    .invoke(null));
    for (Format target : targets.length == 0 ? Format.values() : targets) {
      String path = target == Format.ICEBERG ? folder + "/_iceberg" : folder;
      new Judge(readers).assertExact(source, Read.of(target, path));
    }
    return source.rows();
  }
}
