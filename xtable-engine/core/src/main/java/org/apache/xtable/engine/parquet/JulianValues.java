package org.apache.xtable.engine.parquet;

import java.util.Map;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Which of a file's dates and timestamps are Julian, as Spark's DataSourceUtils decides. */
enum JulianValues {
  NONE,
  INT96,
  ALL_BUT_INT96,
  ALL;

  /** Spark changed calendars in 3.0, but for INT96 only in 3.1. It compares versions as text. */
  static JulianValues of(Map<String, String> footerProperties) {
    String version = footerProperties.get("org.apache.spark.version");
    if (version == null) {
      return NONE;
    }
    boolean int96 =
        version.compareTo("3.1.0") < 0
            || footerProperties.containsKey("org.apache.spark.legacyINT96");
    if (version.compareTo("3.0.0") < 0
        || footerProperties.containsKey("org.apache.spark.legacyDateTime")) {
      return int96 ? ALL : ALL_BUT_INT96;
    }
    return int96 ? INT96 : NONE;
  }

  boolean include(PrimitiveType column) {
    boolean isInt96 = column.getPrimitiveTypeName() == PrimitiveTypeName.INT96;
    return this == ALL || this == (isInt96 ? INT96 : ALL_BUT_INT96);
  }
}
