package org.apache.xtable.engine.format.hudi.table;

import org.apache.xtable.engine.hold.HoldReason;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.hold.Statements.Goal;

/** The reasons for which a Hudi source, or a Hudi mirror, is held. */
public final class HudiHolds {
  private static final Remedy COMPACT =
      Remedy.rewriteFiles(
          "Compact the table while nothing else writes to it, or set readOptimized to mirror its base files alone.",
          Goal.NO_LOG_FILES);

  /**
   * Last written by Hudi 0.13 or earlier, or by a beta of 1.0.
   *
   * <p>Metadata might serve, but no test has such a writer to show that a mirror is exact. These
   * tables do differ: up to version 4, null values are in a folder named `default`.
   */
  public static final HoldReason OLD_VERSION =
      HoldReason.of(
          "HUDI_OLD_VERSION",
          "The table has Hudi table version {number}, and only versions 6, 8 and 9 can be read.",
          "Write to it once with Hudi 0.14 or later, which upgrades it.");

  /**
   * A table that a later Hudi has written.
   *
   * <p>A later version may keep its timeline and files in a way that nothing here knows.
   */
  public static final HoldReason UNKNOWN_VERSION =
      HoldReason.of(
          "HUDI_UNKNOWN_VERSION",
          "The table has Hudi table version {number}, and only versions 6, 8 and 9 can be read.",
          "Upgrade this job's bundle.");

  /**
   * `hoodie.table.format` is not `native`.
   *
   * <p>The other format's metadata then says which commits and files count, and Hudi's timeline
   * alone does not.
   */
  public static final HoldReason PLUGGABLE_FORMAT =
      HoldReason.of(
          "HUDI_PLUGGABLE_FORMAT",
          "The table keeps its metadata in Hudi's pluggable format \"{format}\".",
          "Mirror it from that format instead.");

  /**
   * Only with a `dataPath`. Without one, [the mirrors lie where Hudi does not
   * look](hudi.md#listing-a-source-that-has-mirrors).
   *
   * <p>Hudi's listing parses the name of every folder in such a table, whatever the folder holds.
   */
  public static final HoldReason SOURCE_LISTING =
      HoldReason.of(
          "HUDI_SOURCE_LISTING",
          "The data path {folder} lies among the table's escaped column=value folders, where it fails Hudi's filtered reads of the source.",
          "Remove any mirror that is there, delete that folder, and set dataPath to a folder outside the table or to none.");

  /**
   * Only while a file group has not been rewritten since. [Side
   * files](hudi.md#base-files-that-are-copied) end it for Parquet files.
   *
   * <p>A row's meta columns are in one file and its values in another. Delta and Iceberg take a
   * whole row from one file.
   */
  public static final HoldReason BOOTSTRAPPED =
      HoldReason.of(
              "HUDI_BOOTSTRAPPED",
              "The table was bootstrapped with metadata only, so its rows are split over two files.",
              Remedy.rewriteFiles())
          .endedBySideFiles();

  /**
   * Only logs of completed commits that no base file covers. The mirrors resume by themselves after
   * a compaction. See [merge-on-read](hudi.md#merge-on-read).
   *
   * <p>The changed rows are in blocks of Hudi's log format, and Delta and Iceberg can list only
   * whole data files.
   */
  public static final HoldReason LOG_FILES =
      HoldReason.of(
              "HUDI_LOG_FILES",
              "The merge-on-read table has changes in log files, such as {file}, which only Hudi can read.",
              COMPACT)
          .endedBySideFiles();

  /**
   * With `sideFiles`, while a file group has logs. See [which merges a sync can
   * run](hudi.md#how-logs-are-merged).
   *
   * <p>Only that code knows the rows.
   */
  public static final HoldReason CUSTOM_MERGE =
      HoldReason.of("HUDI_CUSTOM_MERGE", "The table's log files are merged by {code}.", COMPACT);

  /**
   * Only with `sideFiles`. The causes include ordering values that cannot be compared, a payload
   * class that throws, and log blocks in the HFile format.
   *
   * <p>The changed rows are only in the logs.
   */
  public static final HoldReason MERGE_FAILED =
      HoldReason.of(
          "HUDI_MERGE_FAILED", "The log files up to {file} could not be merged: {cause}.", COMPACT);

  /**
   * Nor does `hoodie.properties` have one.
   *
   * <p>Hudi's reader then goes by one data file, whose columns need not be those of the others. The
   * table has no committed schema that a mirror could state.
   */
  public static final HoldReason NO_SCHEMA =
      HoldReason.of(
          "HUDI_NO_SCHEMA",
          "None of the table's active commits records a schema.",
          "Write a row to the table.");

  /**
   * Under schema on read, a column took the name of a dropped or renamed one, and older files
   * remain. Clustering such a table loses values, so the error advises a copy.
   *
   * <p>Only the instant in a file's name tells Hudi which column is meant, and Delta and Iceberg
   * have one mapping of names for all files.
   */
  public static final HoldReason NAME_REUSED =
      HoldReason.of(
              "HUDI_NAME_REUSED",
              "Column {column} shares a name with another column of {file}, and Hudi's files carry no field ids to tell them apart.",
              Remedy.rewriteFiles("Copy the rows to a new table.", Goal.PRESENT_SCHEMA))
          .endedBySideFiles();

  /**
   * For a column that only `partitionSpec` names, the remedy is to take it out.
   *
   * <p>A partition gives all rows of a file one value, and nothing tells which that would be.
   */
  public static final HoldReason UNCLEAR_PARTITION_VALUE =
      HoldReason.of(
          "HUDI_UNCLEAR_PARTITION_VALUE",
          "Neither the folder \"{folder}\" nor its files' statistics give one value for partition column {column}.",
          "Write the table with hoodie.datasource.write.partitionpath.urlencode=true.");

  /**
   * Deletion vectors or position deletes. A file whose rows are all deleted is just left out.
   *
   * <p>Hudi deletes rows only through a log file, whose name must hold the data file's id and have
   * no dot in it. The id of another format's file is its name.
   */
  public static final HoldReason ROW_DELETES =
      HoldReason.of(
              "HUDI_ROW_DELETES",
              "Rows of {file} are deleted by position, which a Hudi mirror cannot express.",
              Remedy.rewriteFiles(
                  "Rewrite the files that have deletes, and have the table delete by copy-on-write.",
                  Goal.NO_ROW_DELETES))
          .endedBySideFiles();

  /**
   * A file elsewhere in the same bucket or file system is [linked](hudi.md#linked-files).
   *
   * <p>Hudi gives every data file the scheme and host of the table's folder.
   */
  public static final HoldReason FILE_OUTSIDE =
      HoldReason.of(
              "HUDI_FILE_OUTSIDE",
              "Hudi reads only files in the same bucket or file system as the mirror's folder {folder}, and {file} lies outside it.",
              Remedy.rewriteFiles(
                  "Set dataPath to a folder that holds all data files, or rewrite them into the table's own.",
                  Goal.OWN_FOLDERS))
          .endedBySideFiles();

  /**
   * The name has a colon, or Hudi's own marker `_fg%3D`.
   *
   * <p>Hudi takes a file's name from its entry as it stands, and parses it as a URI and for that
   * marker.
   */
  public static final HoldReason FILE_NAME =
      HoldReason.of(
              "HUDI_FILE_NAME",
              "Hudi would misread the name of {file}.",
              Remedy.rewriteFiles(
                  "Rewrite the table's data files under names that have no colon.",
                  Goal.PRESENT_SCHEMA))
          .endedBySideFiles();

  /**
   * A Delta table's `binary` or `timestamp_ntz` partition column.
   *
   * <p>Only a folder's name can give Hudi the value. It fails on a `timestamp_ntz` there, and takes
   * the name's own bytes for a binary value, without unescaping them.
   */
  public static final HoldReason PARTITION_TYPE =
      HoldReason.of(
              "HUDI_PARTITION_TYPE",
              "Partition column {column} is not in the data files, and Hudi cannot read a {type} from a folder's name with the same result for every reader.",
              "Take HUDI off the table's targets, or copy the rows to a table that is partitioned by a date, timestamp, number or string column.")
          .endedBySideFiles();

  /**
   * Files under several partitionings; or, where no rewrite helps, an empty string, the text
   * `__HIVE_DEFAULT_PARTITION__` or a value too long for a folder's name. Random prefixes and other
   * spellings are [linked](hudi.md#linked-files).
   *
   * <p>Only a folder's name can give Hudi the values, and for an equality filter that folder must
   * exist. Hudi has one name for null, the empty string and that text.
   */
  public static final HoldReason PARTITION_FOLDERS =
      HoldReason.of(
              "HUDI_PARTITION_FOLDERS",
              "The partition columns are not in the data files, and no folder's name can give Hudi their values for {file}.",
              Remedy.rewriteFiles(
                  "Rewrite the table's data files under its present partitioning.",
                  Goal.OWN_FOLDERS))
          .endedBySideFiles();

  /**
   * A column was renamed or added again while older files remain, or Delta stores it under a
   * generated name. A top-level column may be renamed while it is all null.
   *
   * <p>Hudi's reader ignores field ids and Avro aliases, and its schema on read needs an instant in
   * each file's name.
   */
  public static final HoldReason COLUMN_RENAMED =
      HoldReason.of(
              "HUDI_COLUMN_RENAMED",
              "Hudi finds columns by name, and {file} does not hold column {column} under its name, or holds another column under it.",
              Remedy.rewriteFiles(
                  "Rewrite the table's data files with the present names, and without column mapping.",
                  Goal.PLAIN_NAMES))
          .endedBySideFiles();

  /**
   * `tinyint` or `smallint` in Delta's data files, as a column or in a struct. In lists and maps
   * they are a reader limit.
   *
   * <p>Hudi's narrowest integer is `int`, and its vectorized reader does not convert to it: it
   * fails, or with off-heap vectors returns other values. Hudi 0.14 converts a struct's fields by
   * position, even where a query selects only some.
   */
  public static final HoldReason SMALL_INTEGER =
      HoldReason.of(
              "HUDI_SMALL_INTEGER",
              "Column {column} is stored as type byte or short, which Hudi's reader fails on or misreads.",
              "Take HUDI off the table's targets, or widen the column to int. Delta readers without type widening can then no longer read the table.")
          .endedBySideFiles();

  /**
   * Avro allows letters, digits and `_`, and no digit first.
   *
   * <p>Hudi parses the table's schema with Avro's check of names, and finds a file's column by that
   * name alone.
   */
  public static final HoldReason INVALID_NAME =
      HoldReason.of(
          "HUDI_INVALID_NAME",
          "Column \"{column}\" has a name that Hudi's Avro schemas do not allow.",
          Holds.RENAME);

  private HudiHolds() {}
}
