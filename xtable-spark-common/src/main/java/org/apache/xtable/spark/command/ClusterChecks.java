package org.apache.xtable.spark.command;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Finding.Severity;
import org.apache.xtable.spark.interop.HadoopUser;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.sync.JobSession;

/** The doctor's checks of what a cluster gives the job: its identity, and time to exit. */
final class ClusterChecks {
  private static final String USER = "user";
  private static final String EXIT = "exit";
  private static final String STANDALONE_GRACE = "spark.worker.driverTerminateTimeout";
  private static final String YARN_GRACE = "yarn.nodemanager.sleep-delay-before-sigkill.ms";

  /** Hadoop's limit on Spark's own shutdown hook, which runs after the last syncs. */
  private static final Duration SPARKS_OWN_EXIT = Duration.ofSeconds(30);

  private ClusterChecks() {}

  static List<Finding> run(JobSession job) {
    List<Finding> findings = new ArrayList<>();
    user(HadoopUser.ofThisThread().information(), UserGroupInformation.isSecurityEnabled())
        .ifPresent(findings::add);
    SparkEnv running = SparkEnv.get();
    exit(
            running == null ? new SparkConf() : running.conf(),
            job.hadoopConfiguration(),
            job.settings().get(Settings.EXIT_TIMEOUT))
        .ifPresent(findings::add);
    return findings;
  }

  /** Empty where the job simply runs as the process's user. */
  static Optional<Finding> user(UserGroupInformation user, boolean hasKerberos) {
    UserGroupInformation real = user.getRealUser() == null ? user : user.getRealUser();
    String who =
        "Syncs act as "
            + user.getUserName()
            + (real.equals(user) ? "" : ", through " + real.getUserName());
    if (!hasKerberos) {
      return real.equals(user) ? Optional.empty() : found(USER, Severity.OK, who + ".");
    }
    if (real.isFromKeytab()) {
      return found(USER, Severity.OK, who + ", with a keytab, from which Hadoop gets new tickets.");
    }
    if (!user.getTokens().isEmpty()) {
      return found(
          USER,
          Severity.OK,
          who + ", with the job's delegation tokens, for as long as those last.");
    }
    String lack =
        real.hasKerberosCredentials()
            ? ", with a cached ticket, and fail once that can no longer be renewed."
            : ", with no Kerberos ticket and no delegation token.";
    return found(
        USER, Severity.WARNING, who + lack + " Submit the job with --principal and --keytab.");
  }

  /** Empty unless a cluster manager ends the driver. */
  static Optional<Finding> exit(SparkConf spark, Configuration hadoop, Duration exitTimeout) {
    String master = spark.get("spark.master", "");
    Duration needed = exitTimeout.plus(SPARKS_OWN_EXIT);
    String need =
        "After SIGTERM the driver may need "
            + TimeUnit.MILLISECONDS.toSeconds(needed.toMillis())
            + " s to exit. ";
    if (master.startsWith("k8s:")) {
      return found(
          EXIT,
          Severity.OK,
          need
              + "Give its pod that terminationGracePeriodSeconds, which cannot be seen from here and is 30 by default.");
    }
    if (!spark.get("spark.submit.deployMode", "").equals("cluster")) {
      return Optional.empty();
    }
    if (master.equals("yarn")) {
      return compare(need, needed, hadoop.getLong(YARN_GRACE, 250), YARN_GRACE, "NodeManagers");
    }
    return master.startsWith("spark:")
        ? compare(
            need, needed, spark.getTimeAsMs(STANDALONE_GRACE, "10s"), STANDALONE_GRACE, "workers")
        : Optional.empty();
  }

  private static Optional<Finding> compare(
      String need, Duration needed, long grantedMillis, String setting, String daemons) {
    String granted = need + "As this job sees it, " + setting + " allows " + grantedMillis + " ms.";
    return grantedMillis >= needed.toMillis()
        ? found(EXIT, Severity.OK, granted)
        : found(
            EXIT,
            Severity.WARNING,
            granted
                + " A job that is killed may leave mirrors behind until the next sync. Raise that setting on the "
                + daemons
                + ".");
  }

  private static Optional<Finding> found(String check, Severity severity, String detail) {
    return Optional.of(Finding.of(check, severity, detail));
  }
}
