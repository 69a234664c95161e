package org.apache.xtable.spark.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.spark.SparkConf;
import org.apache.xtable.engine.api.Finding;
import org.junit.jupiter.api.Test;

class ClusterChecksTest {
  private final UserGroupInformation etl = UserGroupInformation.createRemoteUser("etl");
  private final Configuration hadoop = new Configuration(false);

  @Test
  void namesAUserOnlyIfItIsNotSimplyTheProcess() {
    assertThat(ClusterChecks.user(etl, false)).isEmpty();
    assertThat(text(ClusterChecks.user(UserGroupInformation.createProxyUser("alice", etl), false)))
        .isEqualTo("OK Syncs act as alice, through etl.");
  }

  @Test
  void kerberosNeedsATicketOrAToken() {
    assertThat(text(ClusterChecks.user(etl, true))).startsWith("WARNING").contains("--keytab");
    etl.addToken(new Token<>());
    assertThat(text(ClusterChecks.user(etl, true))).startsWith("OK").contains("delegation tokens");
  }

  @Test
  void comparesTheGracePeriodWithTheLongestExit() {
    assertThat(exit("yarn", "client")).isEmpty();
    assertThat(text(exit("k8s://https://localhost", "client")))
        .contains("630 s", "terminationGracePeriodSeconds");
    assertThat(text(exit("spark://localhost:7077", "cluster")))
        .contains("WARNING", "driverTerminateTimeout allows 10000 ms");
    assertThat(text(exit("yarn", "cluster"))).contains("WARNING", "250 ms");
    hadoop.setLong("yarn.nodemanager.sleep-delay-before-sigkill.ms", 630_000);
    assertThat(text(exit("yarn", "cluster"))).startsWith("OK");
  }

  private Optional<Finding> exit(String master, String mode) {
    SparkConf spark = new SparkConf(false).setMaster(master).set("spark.submit.deployMode", mode);
    return ClusterChecks.exit(spark, hadoop, Duration.ofMinutes(10));
  }

  private static String text(Optional<Finding> finding) {
    return finding.map(found -> found.severity() + " " + found.detail()).orElse("");
  }
}
