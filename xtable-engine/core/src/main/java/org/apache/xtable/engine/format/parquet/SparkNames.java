package org.apache.xtable.engine.format.parquet;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What Spark makes of the names in a folder. */
final class SparkNames {
  private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");
  private static final int HEX = 16;

  private SparkNames() {}

  /** Whether Spark's listing takes a file or enters a folder, for its rows or only its schema. */
  static boolean isListed(String name) {
    return isData(name) || isSummary(name);
  }

  static boolean isData(String name) {
    return !name.startsWith(".")
        && !name.endsWith("._COPYING_")
        && (!name.startsWith("_") || name.contains("="));
  }

  /** Parquet's summary files repeat the schema, and hold no rows. */
  static boolean isSummary(String name) {
    return name.equals("_metadata") || name.equals("_common_metadata");
  }

  static boolean isPartition(String name) {
    return name.contains("=");
  }

  /** Each escape stands for one character, not for a byte of UTF-8. */
  static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    Character.toString(Integer.parseInt(escape.group(1), HEX))));
  }
}
