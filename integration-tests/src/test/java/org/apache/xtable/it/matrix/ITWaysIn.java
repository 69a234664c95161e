package org.apache.xtable.it.matrix;

import static org.apache.xtable.it.harness.SparkLine.SPARK_3_5;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Rotating;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Each way to put a bundle into a job, other than {@code --jars}, which all other tests use. */
@ParameterizedClass
@MethodSource("lines")
@Rotating
class ITWaysIn {
  private final SparkLine line;
  private final Orders orders = Orders.cheapest();

  ITWaysIn(SparkLine line) {
    this.line = line;
  }

  static List<SparkLine> lines() {
    return Build.exhaustive() ? SparkLine.withSeveralFormats() : List.of(SPARK_3_5);
  }

  @Test
  void packagesFromALocalMavenRepository(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path userHome)
      throws IOException {
    String artifact = line.bundleArtifactId();
    String file = artifact + "-" + Build.version();
    Path installed = userHome.resolve(".m2/repository/org/apache/xtable").resolve(artifact);
    Path folder = Files.createDirectories(installed.resolve(Build.version()));
    Files.copy(line.bundle(), folder.resolve(file + ".jar"));
    Files.copy(line.bundle().resolveSibling("published-pom.xml"), folder.resolve(file + ".pom"));
    SparkLaunch launch =
        SparkLaunch.on(line, line.folder("spark").getParent(), userHome)
            .writing(orders.format())
            .jvmOptions("-Duser.home=" + userHome)
            // Takes the place of Maven Central and Spark Packages, so nothing else can be fetched.
            .environment(
                "DEFAULT_ARTIFACT_REPOSITORY", userHome.resolve("none/").toUri().toString())
            .submitOptions("--packages", "org.apache.xtable:" + artifact + ":" + Build.version());

    String output =
        assertMirrors(orders.mirroredBy(launch).submit(SqlJob.class, orders.lifeCycle()));

    assertThat(output).contains("1 artifacts copied");
  }

  @Test
  void aCopyInSparksJarsFolder() throws IOException {
    Path home = Workspace.newFolder("spark-home");
    Path jars = Files.createDirectory(home.resolve("jars"));
    for (Path jar : line.jars("spark")) {
      Files.createSymbolicLink(jars.resolve(jar.getFileName()), jar);
    }
    Files.copy(line.bundle(), jars.resolve(line.bundle().getFileName()));
    // The format comes by --jars, so it is in a class loader that the bundle's cannot see.
    SparkLaunch launch =
        SparkLaunch.on(line, home, home)
            .configuredFor(orders.format())
            .jars(line.jars(orders.format().id()));

    assertMirrors(orders.mirroredBy(launch).submit(SqlJob.class, orders.lifeCycle()));
  }

  @Test
  void insideTheUsersShadedJar() throws IOException {
    Path project = Workspace.newFolder("shaded-application");
    try (InputStream pom = getClass().getResourceAsStream("/matrix/shaded-application-pom.xml")) {
      Files.copy(pom, project.resolve("pom.xml"));
    }
    List<String> maven =
        List.of(
            "mvn",
            "-B",
            "-Djob.jar=" + Build.applicationJar(),
            "-Dbundle.jar=" + line.bundle(),
            "jar:jar",
            "shade:shade");
    ForkedJvm.start(maven, Map.of(), project).awaitSuccess();
    Path application = project.resolve("target/application-1.jar");
    SparkLaunch launch = orders.mirroredBy(SparkLaunch.on(line).writing(orders.format()));

    assertMirrors(launch.submit(application, SqlJob.class.getName(), orders.lifeCycle()));
  }

  @Test
  void clusterModeOnAStandaloneMaster() throws IOException {
    try (StandaloneCluster cluster = new StandaloneCluster(line)) {
      SparkLaunch launch =
          SparkLaunch.on(line)
              .configuredFor(orders.format())
              .jars(line.jars(orders.format().id()))
              .withBundle();

      String driverOutput = cluster.run(orders.mirroredBy(launch), orders.lifeCycle());

      new JobLog(driverOutput).assertFinishedWithoutError();
    }
    orders.assertMirrored(LiveSpark.shared(SPARK_3_5), Orders.ROWS_LEFT);
  }

  private String assertMirrors(ForkedJvm job) {
    String output = job.awaitSuccess();
    new JobLog(output).assertFinishedWithoutError();
    orders.assertMirrored(LiveSpark.shared(SPARK_3_5), Orders.ROWS_LEFT);
    return output;
  }
}
