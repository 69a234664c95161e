package org.apache.xtable.engine.format.delta.log;

import org.apache.xtable.engine.hold.HoldReason;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.hold.Statements.Goal;

/** The reasons for which a Delta source, or a Delta mirror, is held. */
public final class DeltaHolds {

  /**
   * Only the reader version counts.
   *
   * <p>A newer reader version may change which rows the files stand for, in a way that nothing here
   * knows.
   */
  public static final HoldReason UNKNOWN_PROTOCOL =
      HoldReason.of(
          "DELTA_UNKNOWN_PROTOCOL",
          "The table's Delta protocol (reader {reader}, writer {writer}) is newer than this release knows.",
          "Upgrade the bundle.");

  /**
   * A reader feature, `collations` or `redirectWriterOnly`. Other writer features are ignored, as
   * the protocol allows.
   *
   * <p>An unknown reader feature may change which rows the files stand for. No mirror can compare
   * strings by a collation, and the log that a redirect leaves behind may be stale.
   */
  public static final HoldReason UNKNOWN_FEATURE =
      HoldReason.of(
          "DELTA_UNKNOWN_FEATURE",
          "The table uses the Delta feature {feature}, which this release does not know.",
          "Upgrade the bundle.");

  /**
   * The protocol has only the modes `none`, `name` and `id`.
   *
   * <p>Nothing then tells which of a file's columns holds a field.
   */
  public static final HoldReason UNKNOWN_MAPPING =
      HoldReason.of(
          "DELTA_UNKNOWN_MAPPING",
          "The table uses the unknown column mapping mode '{mode}'.",
          "Use mode 'name' or 'id'.");

  /**
   * A table that was created without a schema.
   *
   * <p>Delta's own reader refuses such a table, so there is nothing for a mirror to equal.
   */
  public static final HoldReason NO_COLUMNS =
      HoldReason.of(
          "DELTA_NO_COLUMNS", "The table has no columns.", "Write to it, or add a column.");

  /**
   * The log breaks the protocol.
   *
   * <p>Only the schema could give the column's type, so the log's values have no meaning.
   */
  public static final HoldReason PARTITION_NOT_IN_SCHEMA =
      HoldReason.of(
          "DELTA_PARTITION_NOT_IN_SCHEMA",
          "The partition column {column} is not in the table's schema.",
          "Repair the table.");

  /**
   * Such as `7.0` for an `int`.
   *
   * <p>The protocol gives such text no value, so there is no telling which one all of the source's
   * readers see.
   */
  public static final HoldReason INVALID_PARTITION_VALUE =
      HoldReason.of(
          "DELTA_INVALID_PARTITION_VALUE",
          "The partition value '{value}' of column {column} is not a valid {type}.",
          Remedy.rewriteFiles(
              "Rewrite the table, which stores each value as Spark reads it.",
              Goal.PRESENT_SCHEMA));

  /**
   * A source without field ids, whose column names need Delta's column mapping.
   *
   * <p>Mapping by name gives a stored name to one column only, and mapping by id needs ids in the
   * files.
   */
  public static final HoldReason NAME_REUSED =
      HoldReason.of(
              "DELTA_NAME_REUSED",
              "Two columns have been stored under one name, and the table has no field ids to tell them apart.",
              Remedy.rewriteFiles())
          .endedBySideFiles();

  /**
   * Such as a renamed Iceberg column, in a table that also has imported files without field ids.
   *
   * <p>Delta has one mode for a whole table. By id it fails on a file without ids, and by name it
   * knows one name for each column, in any letter case.
   */
  public static final HoldReason NO_MAPPING_FITS =
      HoldReason.of(
              "DELTA_NO_MAPPING_FITS",
              "Column {column} was renamed, replaced or imported under another name, and no Delta column mapping finds it in all files, such as {file}.",
              Remedy.rewriteFiles())
          .endedBySideFiles();

  private DeltaHolds() {}
}
