package org.apache.xtable.spark.format;

import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.spark.table.TableAddress;
import scala.Function1;

/** Delta Lake, as Spark shows it. */
final class SparkDelta extends SparkFormat {
  private static final String PACKAGE = "org.apache.spark.sql.delta.";

  SparkDelta() {
    super(TableFormat.DELTA);
  }

  @Override
  Optional<String> metadataFolder() {
    return Optional.of("_delta_log");
  }

  @Override
  public boolean keepsOwnProperties() {
    return true;
  }

  /** Delta reads its own log with Spark queries, whose roots are the log's files. */
  @Override
  public String folderOfRoot(String root) {
    return root.replaceFirst("/_delta_log/.*", "");
  }

  @Override
  Optional<TableAddress> tableOfSink(String description) {
    return pathInBrackets("DeltaSink", description);
  }

  @Override
  public Optional<String> missingJar(String sparkLine, String scalaLine, ClassLoader job) {
    String artifact = sparkLine.compareTo("3.5") < 0 ? "delta-core_" : "delta-spark_";
    return unlessPresent(
        PACKAGE + "sources.DeltaDataSource", job, "io.delta:" + artifact + scalaLine);
  }

  /** Without its extension, the reader would not apply deletion vectors. */
  @Override
  public void extendReader(SparkSessionExtensions extensions, ClassLoader job)
      throws ReflectiveOperationException {
    Object extension =
        job.loadClass("io.delta.sql.DeltaSparkSessionExtension").getConstructor().newInstance();
    Function1.class.getMethod("apply", Object.class).invoke(extension, extensions);
  }

  @Override
  DataFrameReader reader(
      SparkSession session, TableVersion table, VersionPair pair, ClassLoader job)
      throws ReflectiveOperationException {
    session.conf().set("spark.sql.catalog.spark_catalog", PACKAGE + "catalog.DeltaCatalog");
    if (table.equals(pair.mirror())) {
      // DeltaLog caches each log that the JVM has read, and would not notice damage done since.
      job.loadClass(PACKAGE + "DeltaLog")
          .getMethod("invalidateCache", SparkSession.class, Path.class)
          .invoke(null, session, new Path(table.path()));
    }
    return session.read();
  }

  @Override
  String versionOption() {
    return "versionAsOf";
  }
}
