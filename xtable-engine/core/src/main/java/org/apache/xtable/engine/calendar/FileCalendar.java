package org.apache.xtable.engine.calendar;

import com.google.auto.value.AutoValue;
import java.util.Map;
import java.util.Optional;

/** The calendars that a file's footer declares, as Spark's DataSourceUtils reads them. */
@AutoValue
public abstract class FileCalendar {
  /** Spark changed calendars in 3.0, but for INT96 only in 3.1. It compares versions as text. */
  public static FileCalendar of(Map<String, String> footerProperties) {
    String version = footerProperties.get("org.apache.spark.version");
    if (version == null) {
      return new AutoValue_FileCalendar(false, Optional.empty(), false, false);
    }
    return new AutoValue_FileCalendar(
        true,
        Optional.ofNullable(footerProperties.get("org.apache.spark.timeZone")),
        version.compareTo("3.1.0") < 0
            || footerProperties.containsKey("org.apache.spark.legacyINT96"),
        version.compareTo("3.0.0") < 0
            || footerProperties.containsKey("org.apache.spark.legacyDateTime"));
  }

  /** Only Spark's own writer declares a calendar. For other files, a reader's setting decides. */
  public abstract boolean isDeclared();

  /** The zone in which Spark converts timestamps. Without one, each reader takes its JVM's. */
  public abstract Optional<String> zone();

  abstract boolean hasJulianInt96();

  abstract boolean hasOtherJulianColumns();

  public boolean isJulian(boolean isInt96) {
    return isInt96 ? hasJulianInt96() : hasOtherJulianColumns();
  }
}
