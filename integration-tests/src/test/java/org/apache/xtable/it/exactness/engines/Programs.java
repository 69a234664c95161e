package org.apache.xtable.it.exactness.engines;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.Prerequisites;
import org.apache.xtable.it.harness.Workspace;

/** Commands that run an engine's program from its source, since only it has the engine's jars. */
public final class Programs {
  private static final Path BUILD_JAVA = Path.of(System.getProperty("java.home"));

  private Programs() {}

  public static List<String> trinoIceberg(String mode) {
    return trino("trino", "trino/TrinoIceberg.java", mode);
  }

  static List<String> trinoDelta(String mode) {
    return trino("trino-delta", "trino/TrinoDelta.java", mode);
  }

  static List<String> trinoHudi() {
    return trino("trino-hudi", "trino/TrinoHudi.java", "run");
  }

  static List<String> kernel() {
    return command(BUILD_JAVA, List.of(), "kernel", "kernel/KernelReader.java");
  }

  public static List<String> flink(String program) {
    // Flink's own scripts open these, for its serializer.
    List<String> options =
        Stream.of("nio", "util", "lang", "time", "util.concurrent.atomic")
            .map(name -> "--add-opens=java.base/java." + name + "=ALL-UNNAMED")
            .toList();
    return command(BUILD_JAVA, options, "flink", "flink/" + program + ".java");
  }

  /** The environment is one of {@code scripts/run-client}, which installs it. */
  static List<String> python(String environment, String program, String... arguments) {
    Path source = Build.root().resolve("integration-tests/src/test/python/" + program + ".py");
    return with(
        List.of(
            Build.root().resolve("scripts/run-client").toString(), environment, source.toString()),
        arguments);
  }

  /** The command with further arguments. */
  public static List<String> with(List<String> command, String... arguments) {
    return Stream.concat(command.stream(), Stream.of(arguments)).toList();
  }

  private static List<String> trino(String part, String source, String mode) {
    return with(
        command(java25(), List.of("--add-modules=jdk.incubator.vector"), part, source), mode);
  }

  private static Path java25() {
    Path installed = Path.of("/usr/lib/jvm");
    Optional<Path> home =
        Stream.concat(
                Stream.ofNullable(System.getenv("JAVA25_HOME")).map(Path::of),
                Files.isDirectory(installed)
                    ? TableFiles.list(installed, ".*-25-.*").stream()
                    : Stream.empty())
            .filter(folder -> Files.isExecutable(folder.resolve("bin/javac")))
            .findFirst();
    Prerequisites.require(
        home.isPresent(), "a JDK 25 for Trino, in JAVA25_HOME or under /usr/lib/jvm");
    return home.orElseThrow();
  }

  private static List<String> command(Path java, List<String> options, String part, String source) {
    Path module = Build.root().resolve("integration-tests");
    List<String> command = new ArrayList<>(List.of(java.resolve("bin/java").toString()));
    command.addAll(
        List.of(
            "-Xmx3g",
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=256m",
            "-XX:+UseSerialGC"));
    command.addAll(List.of("-Duser.timezone=UTC", "-Djava.io.tmpdir=" + Workspace.newFolder(part)));
    command.addAll(options);
    command.add("-cp");
    command.add(
        TableSet.LINE.folder(part).resolve("*")
            + File.pathSeparator
            + module.resolve("target/test-classes"));
    command.add(module.resolve("src/test").resolve(source).toString());
    return command;
  }
}
