package org.apache.xtable.spark.compatibility;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.util.VersionUtil;

/** A Spark minor version on one Scala version: what an adapter is compiled against. */
final class Line {
  private static final Pattern LEADING_NUMBERS = Pattern.compile("\\d{1,9}(\\.\\d{1,9})?");

  private final String spark;
  private final String scala;

  Line(String sparkVersion, String scalaVersion) {
    this.spark = minor(sparkVersion);
    this.scala = minor(scalaVersion);
  }

  /** The first two numbers of a version, such as {@code 3.5} of {@code 3.5.1-amzn-0}. */
  static String minor(String version) {
    Matcher numbers = LEADING_NUMBERS.matcher(version);
    if (!numbers.lookingAt()) {
      throw new IncompatibleRuntimeException(
          "Cannot tell which bundle fits this job, because '"
              + version
              + "' is not a version number. Run a Spark build that reports its version.");
    }
    return numbers.group(1) == null ? numbers.group() + ".0" : numbers.group();
  }

  boolean hasNewerSparkThan(Line other) {
    return VersionUtil.compareVersions(spark, other.spark) > 0;
  }

  boolean hasScalaOf(Line other) {
    return scala.equals(other.scala);
  }

  String artifactId() {
    return "xtable-spark" + spark + "-runtime_" + scala;
  }

  /** Where the build relocates this line's adapter. */
  String adapterClass() {
    String linePackage = ("spark" + spark + "_scala" + scala).replace('.', '_');
    return "org.apache.xtable.spark.adapter." + linePackage + ".LineAdapter";
  }

  @Override
  public String toString() {
    return "Spark " + spark + " with Scala " + scala;
  }
}
