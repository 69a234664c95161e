package org.apache.xtable.engine.format.parquet;

import org.apache.xtable.engine.hold.HoldReason;

/** The reasons for which the mirrors of plain Parquet files are held. */
public final class ParquetHolds {
  /**
   * See [versions](parquet.md#versions). An automatic sync leaves an existing mirror as it is, and
   * reports no hold.
   *
   * <p>A folder has no commits, so nothing tells which of its files belong to the unfinished write.
   */
  public static final HoldReason WRITE_IN_PROGRESS =
      HoldReason.of(
          "PARQUET_WRITE_IN_PROGRESS",
          "A write to the table has not finished, since {evidence}.",
          "Sync again once it has. What a crashed job left counts no longer after an hour, or once it is deleted.");

  /**
   * Only for a table that is synced by its path.
   *
   * <p>Spark cannot merge the two schemas either, so there is nothing for a mirror to equal.
   */
  public static final HoldReason CONFLICTING_TYPES =
      HoldReason.of(
          "PARQUET_CONFLICTING_TYPES",
          "Column {column} has type {type} in {file}, and {other type} in {other file}.",
          "Write the rows of one of them again with the other's type, or move it out of the folder.");

  /**
   * Such as `day=1/hour=2` beside `day=2`, or a folder of other files among the partitions.
   *
   * <p>Spark refuses to read such a folder, or its columns are not those of the catalog's table.
   */
  public static final HoldReason CONFLICTING_FOLDERS =
      HoldReason.of(
          "PARQUET_CONFLICTING_FOLDERS",
          "The files in {folder} do not fit the table's partitioning, since {cause}.",
          "Move or rename that folder. Spark passes over one whose name starts with a dot.");

  /**
   * Text that Spark's writers do not produce for the type, such as `2024` for a date.
   *
   * <p>Spark fails on such text, or reads a value that depends on its release and settings.
   */
  public static final HoldReason PARTITION_VALUE =
      HoldReason.of(
          "PARQUET_PARTITION_VALUE",
          "Partition {partition} gives column {column} the text \"{text}\", which is no {type}.",
          "Rename or drop that partition.");

  /**
   * A file passes if its statistics show the partition's value in every row.
   *
   * <p>Spark shows the partition's value. Some readers of a mirror skip rows by the file's own.
   */
  public static final HoldReason PARTITION_IN_FILE =
      HoldReason.of(
          "PARQUET_PARTITION_IN_FILE",
          "{file} holds partition column {column} itself, and may have other values there than its partition's.",
          "Write the file's rows again without that column.");

  /**
   * See [by path and by name](parquet.md#by-path-and-by-name).
   *
   * <p>Only the catalog knows the table's schema and partitions, and the folder may show others.
   */
  public static final HoldReason SYNCED_BY_NAME =
      HoldReason.of(
          "PARQUET_SYNCED_BY_NAME",
          "The mirrors in {folder} follow a catalog's table, and this sync has only the path.",
          "Sync the table by its name. To have the mirrors follow the folder instead, sync it in FULL mode.");

  /**
   * Such as `pathGlobFilter` or `recursiveFileLookup`, on a catalog's table.
   *
   * <p>The option changes the rows that Spark returns, in a way that no sync follows.
   */
  public static final HoldReason READ_OPTION =
      HoldReason.of(
          "PARQUET_READ_OPTION",
          "The table is read with the option {option}.",
          "Declare the table without that option, or sync its folder by path.");

  /**
   * A Hive table with the property `transactional=true`.
   *
   * <p>Only Hive knows which of its folders are committed, and Spark reads none of them.
   */
  public static final HoldReason TRANSACTIONAL =
      HoldReason.of(
          "PARQUET_TRANSACTIONAL",
          "The table is one of Hive's transactional tables.",
          "Have Hive copy its rows to an external table, and sync that one.");

  /**
   * As after a streaming job's output was moved or copied.
   *
   * <p>Spark does not read the folder's own files then.
   */
  public static final HoldReason SINK_MOVED =
      HoldReason.of(
          "PARQUET_SINK_MOVED",
          "The log {log} names {file}, which lies outside the table's folder.",
          "Sync the folder that the streaming job writes to.");

  /**
   * Such as one partition of a Delta table, or an Iceberg table's `data`.
   *
   * <p>Only that table's metadata tells which of the files, and which of their rows, are live.
   */
  public static final HoldReason INSIDE_TABLE =
      HoldReason.of(
          "PARQUET_INSIDE_TABLE",
          "{folder} lies inside the {format} table at {other folder}.",
          "Sync that table instead.");

  private ParquetHolds() {}
}
