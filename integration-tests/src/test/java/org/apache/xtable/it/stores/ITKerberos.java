package org.apache.xtable.it.stores;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosTicket;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.Test;

/**
 * A job on a secured HDFS. It logs in as {@code etl}, with tickets that last seconds, and acts for
 * {@code alice}, whose folder nobody else may enter.
 */
@Rotating
class ITKerberos {
  private static final int TICKET_SECONDS = 15;
  private static final Map<String, String> SITE =
      Map.of(
          "hadoop.security.authentication", "kerberos",
          "dfs.namenode.kerberos.principal", "hdfs/localhost@EXAMPLE.COM",
          "dfs.replication", "1",
          "hadoop.kerberos.min.seconds.before.relogin", "1",
          // An open connection needs no ticket.
          "ipc.client.connection.maxidletime", "1000");

  @Test
  void syncsActAsTheProxyUserAcrossRenewalsAndAtExit() throws IOException {
    try (StoreServer kdc = new StoreServer("kdc", "hdfs/localhost", "etl");
        StoreServer hdfs = new StoreServer("hdfs", kdc.folder().toString())) {
      String home = hdfs.address() + "/alice";
      String listened = home + "/listened";
      String called = home + "/called";
      SparkLaunch launch =
          asAlice(kdc)
              .withBundle()
              .extension("org.apache.xtable.spark.XTableExtensions")
              .conf(
                  "spark.sql.queryExecutionListeners", "org.apache.xtable.spark.XTableSyncListener")
              .conf("spark.xtable.tables", listened)
              .conf("spark.xtable.targets", "ICEBERG,HUDI")
              // Only the exit starts its sync.
              .conf("spark.xtable.sync.async", "true")
              .conf("spark.xtable.sync.debounce", "1h")
              .conf("spark.xtable.sync.maxDelay", "1h");
      try (LiveSpark job = LiveSpark.start(launch)) {
        makePrivate(job, home);
        Tables tables = new Tables(job);
        tables.append(DELTA, listened);
        tables.append(DELTA, called);
        assertThat(job.session().sql("CALL xtable.doctor('" + listened + "')"))
            .anyMatch(
                row ->
                    row.contains("OK|Syncs act as alice, through etl@EXAMPLE.COM, with a keytab"))
            .anyMatch(row -> row.contains("creates files atomically"));
        BundleSync sync = Tables.sync(job, DELTA, called);

        long expired = awaitEndOfTickets(job);
        Tables.assertStatus(sync.run(), SyncStatus.SYNCED);
        assertThat(endOfTickets(job)).isGreaterThan(expired);

        assertThat(tables.count(listened + "/_iceberg")).isZero();
        awaitEndOfTickets(job);
        assertThat(job.finish()).doesNotContain("ERROR XTable");
      }
      try (LiveSpark reader = LiveSpark.start(asAlice(kdc))) {
        new Tables(reader).assertMirrored(DELTA, listened);
        new Tables(reader).assertMirrored(DELTA, called);
        assertThat(ownersBelow(reader, home)).containsExactly("alice");
      }
    }
  }

  private static SparkLaunch asAlice(StoreServer kdc) throws IOException {
    // Spark does not take --keytab together with --proxy-user.
    return withKeytab(secured(kdc, TICKET_SECONDS), kdc).submitOptions("--proxy-user", "alice");
  }

  static SparkLaunch withKeytab(SparkLaunch launch, StoreServer kdc) {
    return launch
        .environment("KRB5PRINCIPAL", "etl@EXAMPLE.COM")
        .environment("KRB5KEYTAB", kdc.folder().resolve("etl.keytab").toString());
  }

  /** A Spark whose Hadoop demands Kerberos, and that has no way to log in yet. */
  static SparkLaunch secured(StoreServer kdc, int ticketSeconds) throws IOException {
    java.nio.file.Path settings = Workspace.newFolder("hadoop-settings");
    Files.writeString(
        settings.resolve("core-site.xml"),
        SITE.entrySet().stream()
            .map(
                entry ->
                    "<property><name>%s</name><value>%s</value></property>"
                        .formatted(entry.getKey(), entry.getValue()))
            .collect(Collectors.joining("\n", "<configuration>", "</configuration>")));
    java.nio.file.Path kerberos =
        Files.writeString(
            settings.resolve("krb5.conf"),
            Files.readString(kdc.folder().resolve("krb5.conf"))
                + "ticket_lifetime = "
                + ticketSeconds
                + "\n");
    return LiveSpark.tuned(SparkLaunch.on(SparkLine.SPARK_3_5).withAllFormats())
        .classpathFirst(List.of(settings))
        .jvmOptions("-Djava.security.krb5.conf=" + kerberos);
  }

  private static void makePrivate(LiveSpark job, String folder) {
    job.session()
        .run(
            spark -> {
              Path path = new Path(folder);
              path.getFileSystem(spark.sparkContext().hadoopConfiguration())
                  .mkdirs(path, new FsPermission("700"));
            });
  }

  /** Returns when they ended. */
  private static long awaitEndOfTickets(LiveSpark job) {
    long end = endOfTickets(job);
    long idle = Math.max(end, System.currentTimeMillis()) + 2000;
    job.jvm().await("the end of its tickets", () -> System.currentTimeMillis() > idle);
    return end;
  }

  /** When the last of the login user's tickets ends, be it for the NameNode or for more tickets. */
  @SuppressWarnings("removal")
  private static long endOfTickets(LiveSpark job) {
    long end =
        job.call(
            sessions -> {
              PrivilegedExceptionAction<Subject> own =
                  () -> Subject.getSubject(java.security.AccessController.getContext());
              return UserGroupInformation.getLoginUser()
                  .doAs(own)
                  .getPrivateCredentials(KerberosTicket.class)
                  .stream()
                  .mapToLong(ticket -> ticket.getEndTime().toInstant().toEpochMilli())
                  .max()
                  .orElse(0);
            });
    assertThat(end).isLessThan(System.currentTimeMillis() + 2_000L * TICKET_SECONDS);
    return end;
  }

  private static Set<String> ownersBelow(LiveSpark reader, String folder) {
    return reader
        .session()
        .call(
            spark -> {
              Path path = new Path(folder);
              FileSystem store = path.getFileSystem(spark.sparkContext().hadoopConfiguration());
              Set<String> owners = new HashSet<>();
              RemoteIterator<LocatedFileStatus> files = store.listFiles(path, true);
              while (files.hasNext()) {
                owners.add(files.next().getOwner());
              }
              return owners;
            });
  }
}
