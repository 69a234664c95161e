package org.apache.xtable.engine.hold;

import org.apache.xtable.engine.hold.Statements.Goal;

/** The reasons for a hold that any format can meet. Each format declares the others. */
public final class Holds {
  /** The advice for each hold that {@link ColumnNames} finds. */
  public static final String RENAME =
      "Rename the column. In a Delta table that takes column mapping, which its oldest readers lack.";

  /**
   * Iceberg's `geometry` and `geography` once a file holds them; Hudi's times, nanoseconds, unions,
   * vectors and blobs; a Delta type that this release does not know. Towards Hudi, a file with a
   * `uuid`, a `time`, nanoseconds, a variant, or a map whose keys are not strings.
   *
   * <p>Hudi's reader has Spark convert each file's whole schema, which fails on a UUID, a time or
   * nanoseconds whichever columns a query reads. Its schemas are Avro's, whose maps have only
   * string keys.
   */
  public static final HoldReason UNSUPPORTED_TYPE =
      HoldReason.of(
          "UNSUPPORTED_TYPE",
          "Column {column} has type {type}, which the mirror's format cannot read from these files.",
          "Take this format off the table's targets, or write the column's values as another type.");

  /**
   * Such as a change of type that is no widening, a number that some files hold as text,
   * `timestamp_ntz` stored as INT96, or a decimal that has outgrown the width of older files.
   *
   * <p>A table declares one type for all of its files, and no format can tell a reader how to
   * convert the values of one file.
   */
  public static final HoldReason STORED_TYPE =
      HoldReason.of(
              "STORED_TYPE",
              "Column {column} has type {type}, but {file} holds it as {stored type}, which readers of the mirror's format cannot convert.",
              Remedy.rewriteFiles())
          .endedBySideFiles();

  /**
   * Hudi converts such values through text. A file passes if each of its values is exact in six
   * digits, such as 1.5 or 20, and below ten million.
   *
   * <p>The other formats widen a float's bits, and have no way to ask for Hudi's conversion.
   */
  public static final HoldReason FLOAT_WIDENED =
      HoldReason.of(
              "FLOAT_WIDENED",
              "Column {column} was widened from float to double, and the source reads 0.1 from older files where other formats read 0.10000000149.",
              Remedy.rewriteFiles())
          .endedBySideFiles();

  /**
   * Only towards Iceberg, and only for a variant that is not shredded. Where the file's statistics
   * do not tell, the sync reads the column.
   *
   * <p>Trino 483 misplaces the values as it decodes the file, without an error and whatever the
   * table's metadata says.
   */
  public static final HoldReason NESTED_VARIANT =
      HoldReason.of(
              "NESTED_VARIANT",
              "Variant {column} lies in a struct or collection that is null or empty in some row of {file}, so Trino would give rows the variants of other rows.",
              "Take Iceberg off the table's targets, or keep the variant in a top-level column.")
          .endedBySideFiles();

  /**
   * Only while such a file is live. Side files end it where Hudi's reader corrects the label:
   * outside lists and maps, and for a column that has not been renamed.
   *
   * <p>Other readers take the unit from the file's own label, which no table metadata overrides.
   */
  public static final HoldReason MISLABELLED_MILLISECONDS =
      HoldReason.of(
              "HUDI_MISLABELLED_MILLISECONDS",
              "Column {column} holds milliseconds, but a data file labels them as microseconds.",
              "Copy the rows to a new table with Hudi 1.1 or later, whose reader corrects the label.")
          .endedBySideFiles();

  /**
   * A part that is shredded as a UUID, a time, a timestamp that is not in microseconds, or a date
   * or timestamp in the Julian calendar. Side files end it where the source's own reader knows the
   * part.
   *
   * <p>Readers take a variant's parts from the file's own schema, which no table's metadata
   * describes.
   */
  public static final HoldReason VARIANT_LAYOUT =
      HoldReason.of(
              "VARIANT_LAYOUT",
              "{file} holds variant column {column} with the part \"{part}\", which Spark's reader and Iceberg's do not read alike.",
              "Turn off the shredding of variants for the table, and then rewrite its data files.")
          .endedBySideFiles();

  /**
   * Iceberg's ORC and Avro files and Hudi's ORC files, which [side
   * files](side-files.md#orc-and-avro-files) can stand for, and Hudi's HFile and Lance files.
   *
   * <p>Delta reads only Parquet, and a Hudi table has one kind of base file. No other format reads
   * Lance.
   */
  public static final HoldReason NOT_PARQUET =
      HoldReason.of(
          "NOT_PARQUET",
          "The table has {format} data files, and only Parquet files can be shared between formats.",
          Remedy.rewriteFiles("Rewrite the table as Parquet.", Goal.PARQUET));

  /**
   * Iceberg's `initial-default`, or Delta's `EXISTS_DEFAULT`. A default that only writers use holds
   * nothing.
   *
   * <p>Some readers of either key are wrong in silence. Iceberg 1.11 on Spark loses the file's rows
   * under a filter on the column, and Delta Kernel and Trino's Delta connector show null.
   */
  public static final HoldReason COLUMN_DEFAULT =
      HoldReason.of(
              "COLUMN_DEFAULT",
              "{file} lacks column {column}, for which the source shows a default, and a mirror would show null.",
              Remedy.rewriteFiles())
          .endedBySideFiles();

  /**
   * A file passes if the struct is null in every row, and lies in no list or map.
   *
   * <p>Spark before 4.1 reads null there, and Spark 4.1 and Iceberg 1.12 read a struct of nulls.
   * Only a dropped field tells which rows have a struct, and a mirror must not show that field.
   */
  public static final HoldReason EMPTIED_STRUCT =
      HoldReason.of(
              "EMPTIED_STRUCT",
              "Struct {column} has lost every field that {file} holds, so one reader takes it for null and another for a struct of nulls.",
              Remedy.rewriteFiles())
          .endedBySideFiles();

  /**
   * Files that were imported into Iceberg, once the table is no longer partitioned by the column. A
   * Delta mirror stays partitioned by it while each file's statistics show one value. Also an empty
   * string or binary value that only the partition has.
   *
   * <p>Delta and Hudi take a column from the partition in all files or in none. Here one file lacks
   * the column, and another has no single value that a partition could state.
   */
  public static final HoldReason PARTITION_NOT_STORED =
      HoldReason.of(
              "PARTITION_NOT_STORED",
              "Partition column {column} is not stored in {file}, and the mirror cannot take all of its values from metadata.",
              Remedy.rewriteFiles())
          .endedBySideFiles();

  /**
   * Only for [a value that does not fill the width](values.md#char). Delta stores such a value as
   * it is given.
   *
   * <p>Neither Iceberg nor Hudi has a type that is padded as it is read. A partition's value could
   * be stated with its spaces, but Spark 3.3 reads the source without them.
   */
  public static final HoldReason CHAR_COLUMN =
      HoldReason.of(
              "DELTA_CHAR_COLUMN",
              "Column {column} has type CHAR, and {file} holds a value that is too short, which Spark pads with spaces as it reads a Delta table, and no other.",
              Remedy.rewriteFiles(
                  "Rewrite the table's data files, which stores the spaces, and have its writers pad their values.",
                  Goal.PRESENT_SCHEMA))
          .endedBySideFiles();

  /**
   * From rebase mode `LEGACY`, Spark 2, or Spark 3.0's INT96, and only for [values that Spark
   * converts](values.md#old-dates-and-timestamps).
   *
   * <p>Spark goes by the file's footer, and Iceberg always takes the stored number. No table's
   * metadata overrules either.
   */
  public static final HoldReason JULIAN_CALENDAR =
      HoldReason.of(
              "JULIAN_CALENDAR",
              "{file} is in the Julian calendar, and column {column} holds early values, which Iceberg and Spark read as different days.",
              Remedy.rewriteFiles(
                  "Rewrite the data files in the Gregorian calendar.", Goal.GREGORIAN_CALENDAR))
          .endedBySideFiles();

  /**
   * An Iceberg source's file from a writer such as PyIceberg or Polars. A Delta mirror is held only
   * if it cannot be [mapped by id](values.md#values-that-sparks-filters-miss).
   *
   * <p>Spark skips row groups by the file's own bounds, which no metadata of a Hudi table
   * overrules.
   */
  public static final HoldReason HIDDEN_NAN =
      HoldReason.of(
              "HIDDEN_NAN",
              "Column {column} has a NaN that the bounds in {file} leave out, so Spark's filters would lose its row.",
              Remedy.rewriteFiles())
          .endedBySideFiles();

  /**
   * An Iceberg source's date or timestamp. A Delta mirror is held only if it cannot be [mapped by
   * id](values.md#values-that-sparks-filters-miss).
   *
   * <p>Spark turns such a day in a filter into October 15 before it hands the filter to Parquet,
   * whatever the table or the file says.
   */
  public static final HoldReason SKIPPED_DAYS =
      HoldReason.of(
          "SKIPPED_DAYS",
          "Column {column} of {file} has a value that falls on 1582-10-05 to 1582-10-14 in some time zone, and Spark's filters would lose its row.",
          "Change those values, and rewrite the data files that held them.");

  /**
   * Only with [side files](side-files.md#the-rows-written-again), for a file that needs one. Such
   * as text that is no number in a column that Hudi has changed to a decimal.
   *
   * <p>The source's own reader fails on such a value, or its releases and settings disagree on it,
   * so there is nothing for a mirror to equal.
   */
  public static final HoldReason UNCLEAR_VALUES =
      HoldReason.of(
          "UNCLEAR_VALUES",
          "No side file can hold column {column} of {file}, since {cause}.",
          Remedy.rewriteFiles());

  /**
   * Such as Hudi's meta columns, or Delta's `_metadata` beside row deletes.
   *
   * <p>The reader gives a column of that name a meaning of its own, and a mirror with another name
   * for it would not have its source's columns.
   */
  public static final HoldReason RESERVED_NAME =
      HoldReason.of(
          "RESERVED_NAME",
          "Column \"{column}\" has a name that {reader} keeps for itself.",
          RENAME);

  /**
   * Only a case-sensitive writer makes such a table.
   *
   * <p>Delta's protocol forbids such names, Spark refuses to choose between them in a file, and
   * Trino lowers the case of a name mapping.
   */
  public static final HoldReason NAMES_DIFFER_IN_CASE =
      HoldReason.of(
          "NAMES_DIFFER_IN_CASE",
          "Column \"{column}\" differs from another only in letter case, so the mirror's readers cannot tell them apart.",
          RENAME);

  /**
   * UniForm's metadata counts as such.
   *
   * <p>A folder has one place for each format's metadata, and a mirror would overwrite what is
   * there.
   */
  public static final HoldReason FOREIGN_TABLE =
      HoldReason.of(
          "FOREIGN_TABLE",
          "{folder} holds {format} metadata that is not a mirror, so nothing is written there.",
          "Take this format off the table's targets.");

  /**
   * Any commit that no sync made.
   *
   * <p>The next exact commit would discard that writer's rows, which only the table's owner may
   * decide.
   */
  public static final HoldReason FOREIGN_COMMIT =
      HoldReason.of(
          "FOREIGN_COMMIT",
          "Something else committed to the mirror ({commit}), which is read-only.",
          "Stop that writer, then rebuild the mirror by a sync in FULL mode, which leaves out what that writer added.");

  /**
   * Ours or Apache XTable's, in a folder that holds no source.
   *
   * <p>A mirror of a mirror would be written over the real source's metadata.
   */
  public static final HoldReason SOURCE_IS_MIRROR =
      HoldReason.of(
          "SOURCE_IS_MIRROR",
          "The {format} table at {folder} is itself a mirror.",
          "Set the source format to the one that the table is written in, or leave it unset.");

  /**
   * As after a conversion that left the old metadata behind.
   *
   * <p>Nothing in the folder tells which table is meant.
   */
  public static final HoldReason SEVERAL_SOURCES =
      HoldReason.of(
          "SEVERAL_SOURCES",
          "{folder} holds tables of several formats {formats}, none of them a mirror.",
          "Set the source format.");

  /**
   * The setting `sourceFormat`.
   *
   * <p>The table that the settings name is not there.
   */
  public static final HoldReason WRONG_SOURCE_FORMAT =
      HoldReason.of(
          "WRONG_SOURCE_FORMAT",
          "The source format is set to {format}, but {folder} holds a {other format} table.",
          "Correct the source format, or leave it unset.");

  /**
   * The setting `dataPath`.
   *
   * <p>A folder can hold the mirrors of only one table.
   */
  public static final HoldReason DATA_PATH_TAKEN =
      HoldReason.of(
          "DATA_PATH_TAKEN",
          "The data path {folder} {belongs to another table}.",
          "Give this table a data path of its own, or none.");

  /**
   * See [other releases](stored-format.md#mirrors-of-other-releases).
   *
   * <p>This release cannot know what the newer one relies on.
   */
  public static final HoldReason NEWER_MIRROR =
      HoldReason.of(
          "NEWER_MIRROR",
          "The mirror was written by a newer release (cursor format {number}).",
          "Upgrade this job's bundle.");

  /**
   * Only for a mirror of cursor format 1.
   *
   * <p>The source does not record the zone, so only its owner can say which is right.
   */
  public static final HoldReason PARTITION_ZONE_CHANGED =
      HoldReason.of(
          "PARTITION_ZONE_CHANGED",
          "An earlier release took the table's partition timestamps in another zone than this sync's, {zone}.",
          "Set partitionTimeZone to the zone in which the table is written.");

  /**
   * See [memory](performance.md#memory).
   *
   * <p>Going on would take memory from the job.
   */
  public static final HoldReason TOO_LARGE =
      HoldReason.of(
          "TOO_LARGE",
          "This sync has to keep track of more than fits in its {size} MiB of the heap, whose rest belongs to the job.",
          "Run it from the command line, org.apache.xtable.spark.XTableSparkSync, or give the driver more memory.");

  private Holds() {}
}
