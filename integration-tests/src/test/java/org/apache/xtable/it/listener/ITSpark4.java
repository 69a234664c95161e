package org.apache.xtable.it.listener;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Session;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Spark 4's own ways to write. Their jobs need its API, so they are compiled here. */
class ITSpark4 {
  private static final SparkLine LINE = SparkLine.SPARK_4_0;

  private final Warehouse db = Warehouse.create(Format.ICEBERG);

  private static List<Path> compiled(String job) {
    Path classes = Workspace.newFolder("classes");
    Path source =
        Build.root().resolve("integration-tests/src/test/resources/spark4/" + job + ".java");
    String classpath =
        LINE.jars("spark").stream()
            .map(Path::toString)
            .collect(Collectors.joining(File.pathSeparator));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                errors,
                errors,
                "-proc:none",
                "-cp",
                classpath,
                "-d",
                classes.toString(),
                source.toString());
    assertThat(status).as("%s", errors).isZero();
    return List.of(classes);
  }

  @Test
  void aStatefulStreamWithTheStreamingListener() throws IOException {
    Path input = Files.createDirectory(Path.of(db.path("input")));
    Files.writeString(input.resolve("1"), "a\na\n");
    Files.writeString(input.resolve("2"), "a\na\n");
    SparkLaunch launch =
        ListeningJob.launch(LINE, Format.ICEBERG)
            .classpathLast(compiled("RunningCounts"))
            .conf(
                "spark.sql.streaming.streamingQueryListeners",
                "org.apache.xtable.spark.XTableStreamingListener")
            .conf(
                "spark.sql.streaming.stateStore.providerClass",
                "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider")
            .conf("spark.xtable.tables", db.name("t"));

    try (ForkedJvm job =
        launch.submit(
            Build.applicationJar(),
            "RunningCounts",
            input.toString(),
            db.name("t"),
            db.path("checkpoint"))) {
      assertThat(job.awaitSuccess()).doesNotContain("ERROR XTable");
    }

    assertThat(db.judged("t"))
        .hasSize(2)
        .satisfiesExactly(
            first -> assertThat(first).contains("a:2"),
            second -> assertThat(second).contains("a:4"));
  }

  @Test
  void aRollbackWhoseResultIsNeverReadIsMirroredAtExit() {
    LiveSpark shared = LiveSpark.shared(LINE);
    Session writer = shared.session(Format.ICEBERG);
    String first =
        writer
            .sql(
                db.createDatabase(),
                db.createTable("t", "") + " AS SELECT 1L AS id",
                "SELECT snapshot_id FROM " + db.name("t") + ".snapshots")
            .get(0);
    writer.sql("INSERT INTO " + db.name("t") + " VALUES (2)");
    new BundleSync(shared, db.path("t"), Format.ICEBERG.others(), table -> table).run();
    String rollback = "CALL ice.system.rollback_to_snapshot('" + db.name("t") + "', " + first + ")";

    try (LiveSpark job =
        LiveSpark.start(
            ListeningJob.listening(LINE, Format.ICEBERG)
                .conf("spark.xtable.tables", db.name("t")))) {
      job.session().run(spark -> spark.sql(rollback));
      assertThat(job.finish()).doesNotContain("ERROR XTable");
    }

    assertThat(db.judged("t")).hasSize(1);
  }

  /** The client carries its own copy of Spark's API, which must not meet the server's planner. */
  private static ForkedJvm connectClient(String... arguments) {
    String classpath =
        Stream.of(LINE.jars("connect-client"), compiled("ConnectClient"), LINE.jars("spark"))
            .flatMap(List::stream)
            .filter(jar -> !jar.getFileName().toString().matches("spark-(catalyst|sql|hive)_.*"))
            .map(Path::toString)
            .collect(Collectors.joining(File.pathSeparator));
    Path folder = Workspace.newFolder("client");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(SparkLaunch.defaultJvmOptions());
    command.addAll(List.of("-Djava.io.tmpdir=" + folder, "-cp", classpath, "ConnectClient"));
    command.addAll(List.of(arguments));
    return ForkedJvm.start(command, Map.of(), folder);
  }

  /** Runs in the server's JVM, which chose a free port itself. */
  private static int connectPort() throws ReflectiveOperationException {
    Class<?> service = Class.forName("org.apache.spark.sql.connect.service.SparkConnectService$");
    return (int) service.getMethod("localPort").invoke(service.getField("MODULE$").get(null));
  }

  @Test
  @EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
  void aSparkConnectServer() throws IOException {
    SparkLaunch server =
        ListeningJob.launch(LINE, Format.ICEBERG)
            .part("connect-server")
            // Kryo would load all of MLlib, of which the server has only what Connect needs.
            .conf("spark.serializer", "org.apache.spark.serializer.JavaSerializer")
            .extension(ITSqlProcedures.EXTENSION)
            .conf("spark.plugins", "org.apache.spark.sql.connect.SparkConnectPlugin")
            .conf("spark.connect.grpc.binding.address", "127.0.0.1")
            .conf("spark.connect.grpc.binding.port", "0")
            .conf("spark.xtable.tables", db.name("t"));

    try (ListeningJob job = new ListeningJob(server)) {
      job.flush();
      int port = job.session().call(spark -> connectPort());
      try (ForkedJvm session = connectClient("sc://127.0.0.1:" + port, db.database())) {
        assertThat(session.awaitSuccess()).contains("called: DELTA SYNCED");
      }
      job.await("the stream's rows", () -> job.isCurrent(db.name("t")));
      assertThat(job.errors()).isEmpty();
    }

    assertThat(db.judged("t")).hasSize(4);
  }
}
