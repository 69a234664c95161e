package org.apache.xtable.engine.format.hudi.table;

import org.apache.xtable.engine.hold.LimitReason;

/** The columns of an exact Hudi mirror on which a reader fails. */
public final class HudiLimits {
  /**
   * A Delta table's `array<tinyint>` or `map<string, smallint>`, at any depth of lists and maps.
   */
  public static final LimitReason SMALL_INTEGER_ELEMENTS =
      LimitReason.of(
          "HUDI_SMALL_INTEGER_ELEMENTS",
          "Hudi's Spark reader",
          "fails on lists and maps of bytes or shorts",
          "Leave the columns out of the query, or set spark.sql.parquet.enableNestedColumnVectorizedReader=false.");

  private HudiLimits() {}
}
