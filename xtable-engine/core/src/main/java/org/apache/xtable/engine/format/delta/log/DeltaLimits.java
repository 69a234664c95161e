package org.apache.xtable.engine.format.delta.log;

import org.apache.xtable.engine.hold.LimitReason;

/** The ways in which a reader fails on an exact Delta mirror. */
public final class DeltaLimits {
  /** Its Parquet library does not know the logical type that Iceberg gives a variant. */
  public static final LimitReason ANNOTATED_VARIANT =
      LimitReason.of(
              "DELTA_ANNOTATED_VARIANT",
              "Delta before Spark 4.1",
              "fails on the files in which Iceberg stored variants, whichever columns a query reads",
              "Read the table with Spark 4.1.")
          .liftedByCopy();

  /** It would swap the two parts of a variant that Iceberg wrote, so the mirror shuts it out. */
  public static final LimitReason VARIANT_ORDER =
      LimitReason.of(
          "DELTA_VARIANT_ORDER",
          "Trino's Delta connector",
          "refuses a table whose files hold these variants",
          "Read the source with Trino's Iceberg connector.");

  /** Those of up to 18 digits. Avro's `bytes` decimals, and so some of Hudi's, are stored so. */
  public static final LimitReason BINARY_DECIMAL =
      LimitReason.of(
              "DELTA_BINARY_DECIMAL",
              "Delta's Spark reader",
              "fails on short decimals that a file stores as bytes of varying length",
              "Set spark.sql.parquet.enableVectorizedReader=false.")
          .liftedByCopy();

  /**
   * Common: an Iceberg source on an object store has it once [rows are
   * deleted](delta.md#deletion-vectors).
   */
  public static final LimitReason HIDDEN_VECTORS =
      LimitReason.of(
              "DELTA_HIDDEN_VECTORS",
              "Trino's Delta connector",
              "fails on deletion vectors in the hidden folder that keeps them from the source's orphan removal",
              "Read the source with Trino's Iceberg connector, or set deltaVectorCopies=true and sync after each orphan removal.")
          .common();

  /**
   * Common: an Iceberg source has it once its files [disagree on a column's
   * name](delta.md#column-mapping), or hold [a value that Spark's filters
   * miss](values.md#values-that-sparks-filters-miss).
   */
  public static final LimitReason MAPPED_BY_ID =
      LimitReason.of(
              "DELTA_MAPPED_BY_ID",
              "ClickHouse",
              "reads every value as null under column mapping by id, and delta-rs fails",
              "Read the source as Iceberg, or rewrite its data files, remove the mirror and sync again.")
          .common()
          .liftedByCopy();

  /** Common: even under mapping by id it would go by their names, so the mirror shuts it out. */
  public static final LimitReason RENAMED_FIELDS =
      LimitReason.of(
              "DELTA_RENAMED_FIELDS",
              "Trino's Delta connector",
              "refuses a table whose files hold a struct's fields under different names",
              "Read the source with Trino's Iceberg connector, or rewrite its data files, remove the mirror and sync again.")
          .common()
          .liftedByCopy();

  /**
   * Common: a mirror has it if it [keeps its partition columns](delta.md#partition-columns)
   * whatever the folders are called.
   */
  public static final LimitReason PARTITION_FOLDERS =
      LimitReason.of(
              "DELTA_PARTITION_FOLDERS",
              "Polars",
              "takes partition values from the names of folders, and these do not spell them",
              "Pass use_pyarrow=True, which takes them from the log. For an Iceberg source, remove the mirror and sync again.")
          .common();

  /**
   * Common: any `timestamp` column has it, unless its files store milliseconds. Trino 449 does the
   * same to Delta's own tables, and reads `timestamp_ntz` exactly.
   */
  public static final LimitReason MICROSECONDS =
      LimitReason.of(
              "DELTA_MICROSECONDS",
              "Trino's Delta connector",
              "cuts timestamps to milliseconds, with no error",
              "Where microseconds matter, read the table with Trino's Iceberg connector.")
          .common();

  private DeltaLimits() {}
}
