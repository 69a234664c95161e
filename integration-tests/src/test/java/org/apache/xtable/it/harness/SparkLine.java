package org.apache.xtable.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A Spark minor version with a Scala version, as declared in {@code scripts/spark-lines.txt}. */
public record SparkLine(String spark, String scala) {
  public static final SparkLine SPARK_3_5 = of("3.5_2.12");
  public static final SparkLine SPARK_4_0 = of("4.0_2.13");

  public static SparkLine of(String name) {
    String[] versions = name.split("_", 2);
    return new SparkLine(versions[0], versions[1]);
  }

  public static List<SparkLine> all() {
    return declarations().map(columns -> of(columns[0])).distinct().toList();
  }

  /** The lines that can write one format and read its mirror in another. */
  public static List<SparkLine> withSeveralFormats() {
    return all().stream().filter(line -> line.formats().size() > 1).toList();
  }

  /** The lines that run the full suite. {@code -Dxtable.lines=3.4_2.12,4.1_2.13} chooses others. */
  public static List<SparkLine> full() {
    String chosen = System.getProperty("xtable.lines");
    if (chosen != null) {
      return Stream.of(chosen.split(",")).map(SparkLine::of).toList();
    }
    return Build.exhaustive() ? withSeveralFormats() : List.of(SPARK_3_5, SPARK_4_0);
  }

  public boolean isAtLeast(String sparkVersion) {
    return Runtime.Version.parse(spark + ".1").compareTo(Runtime.Version.parse(sparkVersion + ".1"))
        >= 0;
  }

  public boolean has(String part) {
    return declarations().anyMatch(line -> line[0].equals(toString()) && line[1].equals(part));
  }

  /** The formats that have a release for this line. */
  public List<Format> formats() {
    return Stream.of(Format.values()).filter(format -> has(format.id())).toList();
  }

  public String bundleArtifactId() {
    return "xtable-spark" + spark + "-runtime_" + scala;
  }

  public Path bundle() {
    return Build.bundle(bundleArtifactId());
  }

  /** The folder of a part's jars, which is fetched on first use. */
  public Path folder(String part) {
    String script = Build.root().resolve("scripts/fetch-spark").toString();
    try {
      Process fetch =
          new ProcessBuilder(script, toString(), part).redirectErrorStream(true).start();
      List<String> output = fetch.inputReader(UTF_8).lines().toList();
      if (fetch.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(String.join("\n", output));
      }
      return Path.of(output.get(output.size() - 1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public List<Path> jars(String part) {
    try (Stream<Path> jars = Files.list(folder(part))) {
      return jars.sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return spark + "_" + scala;
  }

  private static Stream<String[]> declarations() {
    try {
      return Files.readAllLines(Build.root().resolve("scripts/spark-lines.txt")).stream()
          .filter(line -> !line.isBlank() && !line.startsWith("#"))
          .map(line -> line.split("\\s+"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
