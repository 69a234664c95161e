package org.apache.xtable.engine.format.hudi.table;

import org.apache.xtable.engine.hold.LimitReason;

/** The ways in which a reader fails on an exact Hudi mirror. */
public final class HudiLimits {
  /**
   * A Delta table's `array<tinyint>` or `map<string, smallint>`, at any depth of lists and maps.
   */
  public static final LimitReason SMALL_INTEGER_ELEMENTS =
      LimitReason.of(
              "HUDI_SMALL_INTEGER_ELEMENTS",
              "Hudi's Spark reader",
              "fails on lists and maps of bytes or shorts",
              "Leave the columns out of the query, or set spark.sql.parquet.enableNestedColumnVectorizedReader=false.")
          .liftedByCopy();

  /**
   * Names no columns. It lasts while a retained version has a [linked file](hudi.md#linked-files).
   */
  public static final LimitReason LINKED_FILES =
      LimitReason.of(
              "HUDI_LINKED_FILES",
              "Hudi before 1.2",
              "fails on files that it cannot find by their folders or names",
              "Read the mirror with Hudi 1.2 or later.")
          .liftedByCopy();

  /**
   * Common: every Hudi mirror with a file has it. Trino 483 lists folders, and [can lose its own
   * error](hudi.md#reading-a-mirror) on the names that it finds there.
   */
  public static final LimitReason FOLDER_LISTING =
      LimitReason.of(
              "HUDI_FOLDER_LISTING",
              "Trino's Hudi connector",
              "fails, or now and then returns no rows with no error, since it does not read the metadata table that lists the files",
              "Read the source or another mirror with Trino's Iceberg or Delta connector.")
          .common();

  /**
   * Common: the mirror of an Iceberg table has it, since the files lie [below
   * `data`](hudi.md#reading-a-mirror). Hudi 0.14 fails too if other files lie directly in the
   * mirror's folder.
   */
  public static final LimitReason SUBFOLDERS =
      LimitReason.of(
              "HUDI_SUBFOLDERS",
              "Hudi 0.15 to 1.1",
              "fails on an unpartitioned mirror whose files lie in subfolders",
              "Read the mirror with Hudi 1.2 or later, or set dataPath to the source's data folder, if the files lie directly in it or in column=value folders that Hudi would have named alike.")
          .common()
          .liftedByCopy();

  private HudiLimits() {}
}
