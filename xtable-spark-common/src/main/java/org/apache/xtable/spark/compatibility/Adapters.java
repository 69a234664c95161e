package org.apache.xtable.spark.compatibility;

import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.package$;
import org.jspecify.annotations.Nullable;

/** Picks the adapter for the running Spark and Scala. */
public final class Adapters {
  /** Kept, since the Java API asks for an adapter at each call. */
  private static volatile @Nullable Line supported;

  private Adapters() {}

  /**
   * Returns a new adapter.
   *
   * @throws IncompatibleRuntimeException if this bundle does not fit the job's Java, Spark or Scala
   */
  public static SparkAdapter load() {
    return create(supportedLine());
  }

  /**
   * Returns an adapter for the command line and the Java API, which need one only to look up names.
   * It throws as {@link #load} does, except on a Spark that is newer than this release.
   */
  public static SparkAdapter loadForNames() {
    if (supported != null) {
      return load();
    }
    Release release = Release.current();
    Line running = runningLine();
    if (!release.predates(running)) {
      return load();
    }
    Release.requireJava(System.getProperty("java.version"));
    return BorrowedAdapter.of(
        release.nearestTo(running, Adapters::isCarried), release.describeNewer(running));
  }

  /** Says what does not work, if the job's Spark is newer than this release. */
  public static Optional<String> describeNewerSpark() {
    Release release = Release.current();
    return Optional.of(runningLine()).filter(release::predates).map(release::describeNewer);
  }

  /** Says what this bundle runs on, or throws as {@link #load} does. */
  public static String describeFit() {
    return String.format(
        "The bundle fits %s on Java %s.", supportedLine(), System.getProperty("java.version"));
  }

  static SparkAdapter create(Line line) {
    try {
      return Class.forName(line.adapterClass())
          .asSubclass(SparkAdapter.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot start the XTable adapter for " + line, e);
    }
  }

  private static Line runningLine() {
    return new Line(package$.MODULE$.SPARK_VERSION(), scala.util.Properties.versionNumberString());
  }

  private static Line supportedLine() {
    Line running = supported;
    if (running == null) {
      running = runningLine();
      Release.current()
          .requireSupport(System.getProperty("java.version"), running, Adapters::isCarried);
      Release.requireHadoop(FileSystem.class.getClassLoader());
      supported = running;
    }
    return running;
  }

  // Looks for the class file without loading it, as it may need a newer Java or another Spark.
  private static boolean isCarried(Line line) {
    String classFile = "/" + line.adapterClass().replace('.', '/') + ".class";
    return Adapters.class.getResource(classFile) != null;
  }
}
