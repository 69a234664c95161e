package org.apache.xtable.it.matrix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.it.harness.ForkedJvm;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;

/** A Spark master and one worker on loopback, with nothing but Spark on their class paths. */
final class StandaloneCluster implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  private final String url;
  private final Path workFolder;
  private final ForkedJvm master;
  private final ForkedJvm worker;

  StandaloneCluster(SparkLine line) throws IOException {
    String port = String.valueOf(freePort());
    url = "spark://" + HOST + ":" + port;
    master =
        daemon(line)
            .java(
                "org.apache.spark.deploy.master.Master",
                List.of("--host", HOST, "--port", port, "--webui-port", "0"));
    master.awaitOutput("I have been elected leader");
    SparkLaunch launch = daemon(line);
    workFolder = launch.folder().resolve("work");
    worker =
        launch.java(
            "org.apache.spark.deploy.worker.Worker",
            List.of(
                "--host",
                HOST,
                "--webui-port",
                "0",
                "--cores",
                "2",
                "--memory",
                "4g",
                "--work-dir",
                workFolder.toString(),
                url));
    worker.awaitOutput("Successfully registered with master");
  }

  /** Submits a {@link SqlJob} in cluster mode, and returns the output of its driver. */
  String run(SparkLaunch launch, String... statements) {
    submit(launch, SqlJob.class, statements);
    return awaitDriversEnd();
  }

  /** Has the worker start a driver. */
  void submit(SparkLaunch launch, Class<?> job, String... arguments) {
    String options = String.join(" ", SparkLaunch.defaultJvmOptions());
    launch
        .conf("spark.master", url)
        .conf("spark.submit.deployMode", "cluster")
        .conf("spark.driver.extraJavaOptions", options)
        .conf("spark.executor.extraJavaOptions", options)
        .submit(job, arguments)
        .awaitSuccess();
  }

  /** Returns the driver's output, once that has a text or the driver has ended. */
  String awaitDriversOutput(String text) {
    worker.await(text, () -> driversOutput().contains(text) || hasDriverEnded());
    return driversOutput();
  }

  /** Sends SIGTERM to the driver alone, as Kubernetes does when it deletes the driver's pod. */
  void terminateDriver(long pid) {
    worker
        .process()
        .children()
        .filter(child -> child.pid() == pid)
        .findFirst()
        .orElseThrow()
        .destroy();
  }

  String awaitDriversEnd() {
    worker.await("the driver's end", this::hasDriverEnded);
    return driversOutput();
  }

  private boolean hasDriverEnded() {
    return worker.output().matches("(?s).*Driver driver-\\S+ (exited|failed).*");
  }

  private String driversOutput() {
    StringBuilder output = new StringBuilder();
    try (DirectoryStream<Path> drivers = Files.newDirectoryStream(workFolder, "driver-*")) {
      for (Path driver : drivers) {
        for (Path log : List.of(driver.resolve("stdout"), driver.resolve("stderr"))) {
          output.append(Files.exists(log) ? new String(Files.readAllBytes(log), UTF_8) : "");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return output.toString();
  }

  @Override
  public void close() {
    worker.process().descendants().forEach(ProcessHandle::destroyForcibly);
    worker.close();
    master.close();
  }

  private static SparkLaunch daemon(SparkLine line) {
    return SparkLaunch.on(line)
        .jvmOptions(
            "-Dspark.master.rest.enabled=false",
            "-Dlog4j2.configurationFile=org/apache/spark/log4j2-defaults.properties");
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
