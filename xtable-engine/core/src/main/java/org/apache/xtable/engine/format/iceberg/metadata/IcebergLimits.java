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

  /**
   * Delta shreds variants under `delta.enableVariantShredding`. If two shredded keys differ only in
   * letter case, it fails on the whole file.
   */
  public static final LimitReason SHREDDED_VARIANT =
      LimitReason.of(
          "ICEBERG_SHREDDED_VARIANT",
          "Trino's Iceberg connector",
          "fails on shredded variants",
          "Leave the columns out of the query, or read them with Spark.");

  /** It fails only on a file in which such a map, or something around it, is null or empty. */
  public static final LimitReason VARIANT_IN_MAP =
      LimitReason.of(
          "ICEBERG_VARIANT_IN_MAP",
          "Trino's Iceberg connector",
          "can fail on maps whose values are variants",
          "Leave the columns out of the query, or read them with Spark.");

  /**
   * Hudi writes such lists below table version 9, and in jobs without the bundle. Spark then fails
   * on the column in every file, until [the files are rewritten](hudi.md#lists). PyIceberg 0.11
   * fails on every query of such a mirror.
   */
  public static final LimitReason TWO_LEVEL_LIST =
      LimitReason.of(
              "ICEBERG_TWO_LEVEL_LIST",
              "Iceberg's Spark reader",
              "fails on lists that are stored in two levels",
              "Leave the columns out of the query, or read them with Trino.")
          .liftedByCopy();

  /**
   * Arrays or maps of primitives in a column-mapped Delta table. Files that are written under
   * `delta.enableIcebergCompatV2` have every id.
   */
  public static final LimitReason PARTIAL_FIELD_IDS =
      LimitReason.of(
              "ICEBERG_PARTIAL_FIELD_IDS",
              "Iceberg's Spark reader",
              "fails on lists and maps whose elements have no field id",
              "Leave the columns out of the query, or read them with Trino.")
          .liftedByCopy();

  /**
   * Such as the strings in Impala's files. The mirror turns Iceberg's vectorized reader off, which
   * must stay so: that reader shows such a string as a UUID if it has 16 bytes.
   */
  public static final LimitReason TEXT_MARK =
      LimitReason.of(
              "ICEBERG_TEXT_MARK",
              "Iceberg's Spark reader",
              "fails on strings that a file stores as bare binary, and on binary that it marks as text",
              "Leave the columns out of the query, read them with Trino, or rewrite the source's data files.")
          .liftedByCopy();

  /**
   * Common. A partitioned Delta table, or a Hudi table that drops its partition columns. ClickHouse
   * 26.7 reads null. PyIceberg 0.11 reads null for `0` and `false`, and no rows under a filter on
   * such a column that is not selected. Both do the same on Iceberg's own imported files.
   */
  public static final LimitReason PARTITION_NOT_IN_FILES =
      LimitReason.of(
              "ICEBERG_PARTITION_NOT_IN_FILES",
              "ClickHouse or PyIceberg",
              "can read null or lose rows, with no error, where the data files lack their partition columns",
              "Read the table as Delta, with ClickHouse or delta-rs.")
          .common()
          .liftedByCopy();

  /**
   * Common. Files of Hudi, or of Delta without column mapping. Polars 1.44 ignores the name
   * mapping, on Iceberg's own imported files too. Side files leave it, or they would copy nearly
   * every table.
   */
  public static final LimitReason NO_FIELD_IDS =
      LimitReason.of(
              "ICEBERG_NO_FIELD_IDS",
              "Polars",
              "fails on data files that have no field ids",
              "Pass reader_override='pyiceberg' to scan_iceberg.")
          .common();

  /** Common. Spark stores a Delta table's timestamps so by default. */
  public static final LimitReason INT96 =
      LimitReason.of(
              "ICEBERG_INT96",
              "Flink's Iceberg connector",
              "fails on timestamps that are stored as INT96",
              "Leave the columns out of the query, or write and rewrite the source with spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS.")
          .common();

  private IcebergLimits() {}
}
