package org.apache.xtable.benchmarks.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.xtable.benchmarks.engine.EngineWorker.Command;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.synthetic.SyntheticTable;

/** One build of the engine in a JVM of its own, which shares no heap or compiled code. */
final class EngineProcess implements Closeable {
  private final String classpath;
  private final Process process;
  private final Writer commands;
  private final BufferedReader answers;

  EngineProcess(String classpath) throws IOException {
    this.classpath = classpath;
    this.process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-cp",
                classpath,
                EngineWorker.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    this.commands = process.outputWriter(UTF_8);
    this.answers = process.inputReader(UTF_8);
  }

  /** Returns the nanoseconds that the command took, by the worker's own clock. */
  long run(Command command, SyntheticTable table, TableFormat... targets) throws IOException {
    String names = Arrays.stream(targets).map(TableFormat::name).collect(joining(","));
    commands.write(command + " " + names + " " + table.location() + "\n");
    commands.flush();
    String answer = answers.readLine();
    if (answer == null) {
      throw new IOException("The engine's process ended during " + command + ". See above.");
    }
    return Long.parseLong(answer);
  }

  /** The nanoseconds of one sync by a new JVM of the same build, with the loading of classes. */
  long syncInColdJvm(SyntheticTable table, TableFormat... targets) throws IOException {
    try (EngineProcess cold = new EngineProcess(classpath)) {
      return cold.run(Command.OPEN_AND_SYNC, table, targets);
    }
  }

  /** Waits for the exit, so that it does not slow the next measurement. */
  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
