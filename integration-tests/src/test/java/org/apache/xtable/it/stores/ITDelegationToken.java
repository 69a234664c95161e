package org.apache.xtable.it.stores;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.spark.SparkConf;
import org.apache.spark.security.HadoopDelegationTokenProvider;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.Test;

/**
 * A driver with no ticket publishes to a secured metastore. It has what YARN and Kubernetes give it
 * in cluster mode: a file of the tokens that Spark's own provider got for the submitter.
 */
@Rotating
class ITDelegationToken {
  private static final int TICKET_SECONDS = 3600;

  @Test
  void theListenerPublishesWithItAndCatchesUpAfterAnOutageWithNoNewWrite() throws IOException {
    String orders = Workspace.newPath("orders").toString();
    String tokens = Workspace.newFolder("tokens").resolve("hadoop-tokens").toString();
    try (StoreServer kdc = new StoreServer("kdc", "hive/localhost", "etl");
        StoreServer metastore = StoreServer.metastore(kdc);
        LiveSpark submitter =
            LiveSpark.start(
                ITKerberos.withKeytab(client(kdc, metastore), kdc)
                    .configuredFor(DELTA)
                    .conf("spark.sql.catalogImplementation", "hive"))) {
      obtainTokens(submitter, tokens);
      SparkLaunch launch =
          client(kdc, metastore)
              .environment("HADOOP_TOKEN_FILE_LOCATION", tokens)
              .withBundle()
              .extension("org.apache.xtable.spark.XTableExtensions")
              .conf(
                  "spark.sql.queryExecutionListeners", "org.apache.xtable.spark.XTableSyncListener")
              .conf("spark.xtable.tables", orders)
              .conf("spark.xtable.targets", "DELTA")
              .conf("spark.xtable.publish.delta", "spark_catalog.sales.orders")
              .conf("spark.xtable.catalog.spark_catalog.timeout", "10s");

      try (LiveSpark driver = LiveSpark.start(launch)) {
        metastore.signal("STOP");
        new Tables(driver).append(ICEBERG, orders);
        driver.jvm().awaitOutput("was not published");
        metastore.signal("CONT");
        driver.jvm().awaitOutput("Published the");

        assertThat(submitter.session().sql("SELECT id FROM sales.orders ORDER BY id"))
            .containsExactly("0", "1");
        assertThat(driver.session().sql("CALL xtable.doctor('" + orders + "')"))
            .anyMatch(
                row -> row.contains("user|OK|") && row.contains("the job's delegation tokens"))
            .anyMatch(
                row ->
                    row.contains("catalog spark_catalog|OK|")
                        && row.contains("with a delegation token"));
      }
    }
  }

  private static SparkLaunch client(StoreServer kdc, StoreServer metastore) throws IOException {
    return ITKerberos.secured(kdc, TICKET_SECONDS)
        .conf("spark.hadoop.hive.metastore.uris", metastore.address())
        .conf("spark.hadoop.hive.metastore.sasl.enabled", "true")
        .conf("spark.hadoop.hive.metastore.kerberos.principal", "hive/localhost@EXAMPLE.COM");
  }

  /** Calls the provider as spark-submit does. Its manager would want a ticket cache from kinit. */
  private static void obtainTokens(LiveSpark submitter, String file) {
    submitter
        .session()
        .run(
            spark -> {
              SparkConf conf =
                  spark.sparkContext().getConf().set("spark.submit.deployMode", "cluster");
              Configuration hadoop = spark.sparkContext().hadoopConfiguration();
              Credentials credentials = new Credentials();
              HadoopDelegationTokenProvider provider =
                  Class.forName("org.apache.spark.sql.hive.security.HiveDelegationTokenProvider")
                      .asSubclass(HadoopDelegationTokenProvider.class)
                      .getConstructor()
                      .newInstance();
              assertThat(provider.delegationTokensRequired(conf, hadoop)).isTrue();
              provider.obtainDelegationTokens(hadoop, conf, credentials);
              assertThat(credentials.numberOfTokens()).isOne();
              credentials.writeTokenStorageFile(new Path(file), hadoop);
            });
  }
}
