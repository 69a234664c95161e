package org.apache.xtable.spark.compatibility;

import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.package$;

/** Picks the adapter for the running Spark and Scala. */
public final class Adapters {
  private Adapters() {}

  /**
   * Returns a new adapter.
   *
   * @throws IncompatibleRuntimeException if this bundle does not fit the job's Java, Spark or Scala
   */
  public static SparkAdapter load() {
    Line running = supportedLine();
    try {
      return Class.forName(running.adapterClass())
          .asSubclass(SparkAdapter.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot start the XTable adapter for " + running, e);
    }
  }

  /** Says what this bundle runs on, or throws as {@link #load} does. */
  public static String describeFit() {
    return String.format(
        "The bundle fits %s on Java %s.", supportedLine(), System.getProperty("java.version"));
  }

  private static Line supportedLine() {
    Line running =
        new Line(package$.MODULE$.SPARK_VERSION(), scala.util.Properties.versionNumberString());
    Release.current()
        .requireSupport(System.getProperty("java.version"), running, Adapters::isCarried);
    Release.requireHadoop(FileSystem.class.getClassLoader());
    return running;
  }

  // Looks for the class file without loading it, as it may need a newer Java or another
  // Spark.
  private static boolean isCarried(Line line) {
    String classFile = "/" + line.adapterClass().replace('.', '/') + ".class";
    return Adapters.class.getResource(classFile) != null;
  }
}
