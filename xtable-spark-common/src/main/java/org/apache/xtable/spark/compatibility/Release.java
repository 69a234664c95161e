package org.apache.xtable.spark.compatibility;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Predicate;
import org.apache.hadoop.util.VersionUtil;

/** The lines that this version of the runtime has bundles for, and which of them fits a job. */
final class Release {
  private static final String OLDEST_JAVA = "11.0";

  private final String group;
  private final String version;
  private final List<Line> lines;

  Release(String group, String version, List<Line> oldestFirst) {
    this.group = group;
    this.version = version;
    this.lines = oldestFirst;
  }

  static Release current() {
    Properties properties = new Properties();
    try (InputStream in = Release.class.getResourceAsStream("release.properties")) {
      properties.load(Objects.requireNonNull(in, "The jar has lost XTable's release.properties"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Release(
        properties.getProperty("group", ""),
        properties.getProperty("version", ""),
        Arrays.stream(properties.getProperty("lines", "").split(" "))
            .map(line -> line.split("_", 2))
            .map(versions -> new Line(versions[0], versions[1]))
            .collect(toList()));
  }

  /**
   * Passes if a job on this Java and line can use the bundle.
   *
   * @param carried whether the bundle holds a line's adapter
   * @throws IncompatibleRuntimeException with every remedy that is needed, if it cannot
   */
  void requireSupport(String javaVersion, Line running, Predicate<Line> carried) {
    require(javaVersion, carried.test(running) ? "" : lineProblem(running, carried));
  }

  /** Whether the job's Spark came after every one that this release has a bundle for. */
  boolean predates(Line running) {
    return running.hasNewerSparkThan(newest());
  }

  /** The newest of the bundle's adapters for the job's Scala. */
  Optional<Line> nearestTo(Line running, Predicate<Line> carried) {
    return lines.stream()
        .filter(running::hasScalaOf)
        .filter(carried)
        .reduce((older, newer) -> newer);
  }

  /** Says what works on a Spark that this release {@link #predates}, and how to get the rest. */
  String describeNewer(Line running) {
    return String.format(
        "This job runs %s, which is newer than XTable Spark Runtime %s knows. The command line and the Java API work, but the listener and the SQL extension do not. Use a later version that has %s:%s, or run %s and %s.",
        running, version, group, running.artifactId(), newest(), coordinate(newest()));
  }

  static void requireJava(String javaVersion) {
    require(javaVersion, "");
  }

  private static void require(String javaVersion, String lineProblem) {
    String javaProblem =
        VersionUtil.compareVersions(Line.minor(javaVersion), OLDEST_JAVA) >= 0
            ? ""
            : "XTable Spark Runtime needs Java 11 or later, but the driver runs on Java "
                + javaVersion
                + ". Set the driver's JAVA_HOME to Java 11 or later.";
    String problems = (lineProblem + " " + javaProblem).trim();
    if (!problems.isEmpty()) {
      throw new IncompatibleRuntimeException(problems);
    }
  }

  /**
   * Looks for a class and not at the version, because vendors add newer parts to older releases.
   */
  static void requireHadoop(ClassLoader hadoop) {
    if (hadoop.getResource("org/apache/hadoop/fs/EtagSource.class") == null) {
      throw new IncompatibleRuntimeException(
          "XTable Spark Runtime needs Hadoop 3.3.2 or later, and the driver has an older one. Use a Spark that is built with such a Hadoop.");
    }
  }

  private String lineProblem(Line running, Predicate<Line> carried) {
    if (lines.stream().anyMatch(line -> line.artifactId().equals(running.artifactId()))) {
      String has = lines.stream().filter(carried).map(Line::toString).collect(joining(", "));
      return String.format(
          "This job runs %s, but the XTable jar on its class path %s. Replace it with %s.",
          running, has.isEmpty() ? "holds no Spark adapter" : "is for " + has, coordinate(running));
    }
    if (predates(running)) {
      return describeNewer(running);
    }
    Line nearest =
        lines.stream()
            .filter(line -> !running.hasNewerSparkThan(line))
            .findFirst()
            .orElse(newest());
    return String.format(
        "This job runs %s, for which XTable Spark Runtime %s has no bundle. The nearest is %s, for %s.",
        running, version, coordinate(nearest), nearest);
  }

  private Line newest() {
    return lines.get(lines.size() - 1);
  }

  private String coordinate(Line line) {
    return group + ":" + line.artifactId() + ":" + version;
  }
}
