package org.apache.xtable.engine.format.iceberg.metadata;

import org.apache.xtable.engine.hold.LimitReason;

/** The ways in which a reader fails on an exact Iceberg mirror. */
public final class IcebergLimits {
  /**
   * `_deleted`, `_file`, `_pos`, `_partition` and `_spec_id`, and in newer releases `_row_id` and
   * `_last_updated_sequence_number`.
   */
  public static final LimitReason RESERVED_NAME =
      LimitReason.of(
          "ICEBERG_RESERVED_NAME",
          "Iceberg's Spark reader",
          "refuses columns that are named like its metadata columns",
          "Leave the columns out of the query, or read them with Trino.");

  private IcebergLimits() {}
}
