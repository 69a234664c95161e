package org.apache.xtable.benchmarks.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.CountingFileSystem;
import org.apache.xtable.engine.testing.Engines;

/** Times the real command line over a pattern of small tables, in all three source formats. */
final class ManyTables {
  private static final int FILES = 10;

  private final Path root;
  private final String classpath;
  private final String bundle;

  /** The classpath has Spark's jars and {@link SlowFileSystem}. */
  ManyTables(Path root, String classpath, String bundle) {
    this.root = root;
    this.classpath = classpath;
    this.bundle = bundle;
  }

  void measure() throws IOException, InterruptedException {
    System.out.println("| Command | Tables | Time |\n|---|---|---|");
    create("new", 200, false);
    time("Backfill", "new", 200, "SYNCED", "--targets", "HUDI,ICEBERG,DELTA");
    create("current", 1000, true);
    time("`--status`", "current", 1000, "CURRENT", "--status");
  }

  private void create(String database, int count, boolean syncs) throws IOException {
    for (int i = 0; i < count; i++) {
      Path folder = root.resolve(database + "/t" + i);
      String location = CountingFileSystem.pathOf(folder);
      SyntheticTable.of(List.of(TableFormat.values()).get(i % 3), folder, location).create(FILES);
      if (syncs) {
        Engines.open(Engines.spec(location, Engines.mirrorFormats())).sync(SyncRequest.INCREMENTAL);
      }
      CountingFileSystem.takeCalls();
    }
  }

  private void time(String label, String database, int tables, String outcome, String... flags)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of("java", "-Xmx1g", "-cp", classpath, "org.apache.spark.deploy.SparkSubmit"));
    command.addAll(
        List.of("--conf", "spark.hadoop.fs.counted.impl=" + SlowFileSystem.class.getName()));
    command.addAll(List.of("--conf", "spark.hadoop.xtable.rename.exclusive=true"));
    command.addAll(List.of("--class", "org.apache.xtable.spark.XTableSparkSync", bundle));
    command.addAll(List.of("--basepath", CountingFileSystem.pathOf(root.resolve(database)) + "/*"));
    command.addAll(List.of(flags));
    Path output = root.resolve(database + ".txt");
    ProcessBuilder process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    process.environment().put("SPARK_LOCAL_IP", "127.0.0.1");

    long start = System.nanoTime();
    int exitCode = process.start().waitFor();
    double seconds = (System.nanoTime() - start) / 1e9;

    long mirrors =
        Files.readAllLines(output).stream()
            .filter(line -> line.contains("  " + outcome + " "))
            .count();
    if (exitCode != 0 || mirrors != 2L * tables) {
      throw new IllegalStateException(
          mirrors + " mirrors are " + outcome + ":\n" + Files.readString(output));
    }
    System.out.printf("| %s | %,d | %.1f s |%n", label, tables, seconds);
  }
}
