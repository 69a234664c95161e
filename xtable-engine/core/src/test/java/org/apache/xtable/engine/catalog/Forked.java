package org.apache.xtable.engine.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;

/**
 * Runs a test's program in a JVM of its own, for settings and jars that hold for a whole process.
 */
final class Forked {
  private Forked() {}

  /**
   * Returns the lines of the form {@code name=value} that the program prints.
   *
   * @param part of Spark 3.5's line, whose jars are added
   */
  static Properties run(Class<?> program, String part, Object... arguments)
      throws IOException, InterruptedException {
    Process fetch = new ProcessBuilder("../../scripts/fetch-spark", "3.5_2.12", part).start();
    String output = new String(fetch.getInputStream().readAllBytes(), UTF_8).strip();
    // Maven may print before the folder does.
    String jars = output.substring(output.indexOf('/', output.lastIndexOf('\n'))) + "/*";
    String classPath = System.getProperty("java.class.path") + File.pathSeparator + jars;
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                classPath,
                program.getName()));
    List.of(arguments).forEach(argument -> command.add(argument.toString()));
    Path log = Files.createTempFile(Path.of("target"), program.getSimpleName(), ".log");
    Process process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    boolean hasEnded = process.waitFor(5, TimeUnit.MINUTES);
    process.destroyForcibly();
    assertThat(hasEnded && process.exitValue() == 0).as(Files.readString(log)).isTrue();
    Properties answers = new Properties();
    try (Reader lines = Files.newBufferedReader(log)) {
      answers.load(lines);
    }
    return answers;
  }
}
