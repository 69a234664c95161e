package org.apache.xtable.spark;

import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.engine.api.PublicApi;
import org.apache.xtable.spark.cli.CommandLine;
import org.apache.xtable.spark.compatibility.Adapters;
import org.apache.xtable.spark.compatibility.IncompatibleRuntimeException;
import org.apache.xtable.spark.compatibility.SparkAdapter;
import org.apache.xtable.spark.settings.Redaction;
import org.apache.xtable.spark.sync.ConfiguredSession;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.SparkJobSession;
import org.jspecify.annotations.Nullable;

/** The command line, for spark-submit. Starts Spark itself only when it has to. */
@PublicApi
public final class XTableSparkSync {
  private final SparkAdapter adapter = Adapters.loadForNames();
  private final SparkConf conf = new SparkConf();
  private final Configuration hadoop = SparkHadoopUtil.get().newConfiguration(conf);
  private final ClassLoader loader = SparkJobSession.callersClassLoader();
  private @Nullable SparkSession spark;

  private XTableSparkSync() {
    Redaction.coverBeforeStart(conf);
  }

  public static void main(String[] arguments) throws InterruptedException {
    int exitCode;
    try {
      exitCode = new XTableSparkSync().run(arguments);
    } catch (IncompatibleRuntimeException e) {
      System.err.println(e.getMessage());
      exitCode = CommandLine.FAILED;
    }
    if (exitCode != CommandLine.SUCCESS) {
      System.exit(exitCode);
    }
  }

  private int run(String[] arguments) throws InterruptedException {
    // YARN counts a driver that never starts a context as failed.
    if (conf.get("spark.submit.deployMode", "client").equals("cluster")) {
      startSpark();
    }
    JobSession job =
        ConfiguredSession.alone(
            conf, hadoop, () -> new SparkJobSession(startSpark(), adapter, loader));
    try {
      return new CommandLine(job, Mirrors.OF_THIS_JVM, System.out, System.err).run(arguments);
    } finally {
      stopSpark();
    }
  }

  private synchronized SparkSession startSpark() {
    if (spark == null) {
      spark =
          SparkSession.builder()
              .config(Redaction.PATTERN_KEY, conf.get(Redaction.PATTERN_KEY))
              .getOrCreate();
      spark.sparkContext().hadoopConfiguration().addResource(hadoop);
    }
    return spark;
  }

  private synchronized void stopSpark() {
    if (spark != null) {
      spark.stop();
    }
  }
}
