package org.apache.xtable.engine.format.iceberg.metadata;

import org.apache.xtable.engine.hold.HoldReason;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.hold.Statements.Goal;

/** The reasons for which an Iceberg source, or an Iceberg mirror, is held. */
public final class IcebergHolds {
  /**
   * Versions 1 to 3 are known.
   *
   * <p>A later version may change which rows a snapshot has, so its metadata cannot be read by the
   * earlier rules.
   */
  public static final HoldReason UNKNOWN_VERSION =
      HoldReason.of(
          "ICEBERG_UNKNOWN_VERSION",
          "The table has Iceberg format version {number}, which this release does not know.",
          "Upgrade the bundle.");

  /**
   * Only for a table that is named by its folder.
   *
   * <p>A commit that the catalog refused can leave a metadata file that looks like the newest, so
   * only the catalog knows the table's version.
   */
  public static final HoldReason CATALOG_MANAGED =
      HoldReason.of(
          "ICEBERG_CATALOG_MANAGED",
          "A catalog keeps this Iceberg table, and its folder does not show which metadata file is current.",
          "Name the table as its catalog does, or give the current metadata file as its path.");

  /**
   * A key that is a struct, list or map, or whose column is in none of the table's schemas. Other
   * [equality deletes](equality-deletes.md) are mirrored.
   *
   * <p>Iceberg's specification allows only primitive columns outside lists and maps as keys, so it
   * does not say which rows such a delete removes.
   */
  public static final HoldReason EQUALITY_DELETES =
      HoldReason.of(
          "ICEBERG_EQUALITY_DELETES",
          "The table has equality deletes on column {column}, whose values cannot be compared.",
          Remedy.rewriteFiles(
              "Apply the deletes, and have the table's writers use keys of primitive columns.",
              Goal.NO_ROW_DELETES));

  /**
   * A data file, or a delete file that applies to one.
   *
   * <p>Its key is in Iceberg's manifests, and neither Delta's log nor Hudi's timeline has a place
   * for a file's key.
   */
  public static final HoldReason ENCRYPTED =
      HoldReason.of(
          "ICEBERG_ENCRYPTED",
          "The file {file} is encrypted by Iceberg.",
          "No other format can decrypt it, so take the table off those that are mirrored.");

  /**
   * A file that was imported twice. Side files end it unless its entries are in different
   * partitions, or have equality deletes.
   *
   * <p>Iceberg returns its rows twice. A Delta version has at most one entry for a path, and a Hudi
   * file group one base file.
   */
  public static final HoldReason FILE_LISTED_TWICE =
      HoldReason.of(
              "ICEBERG_FILE_LISTED_TWICE",
              "The table lists {file} twice, and other formats read a file only once.",
              "Stop the table's writers and write its rows again, on Spark 3.4 or later. That keeps both copies of the file's rows.")
          .endedBySideFiles();

  /**
   * An imported file, whose field ids are not those of the table's other files, or which has two
   * spellings of one name.
   *
   * <p>A column has one id for all files, and Iceberg ignores the name mapping for a file that has
   * ids.
   */
  public static final HoldReason COLUMN_MISREAD =
      HoldReason.of(
              "ICEBERG_COLUMN_MISREAD",
              "{file} holds column {column} under {another id or name}, so Iceberg would misread it.",
              Remedy.rewriteFiles())
          .endedBySideFiles();

  /**
   * An imported file in a column-mapped Delta table, whose lists or maps have another table's ids
   * on their elements. In mode `id` the rewrite turns on `delta.enableIcebergCompatV2`.
   *
   * <p>Iceberg's readers index a file's columns by id at any depth, so they would take such
   * elements for the column that has their id, now or later.
   */
  public static final HoldReason PARTIAL_FIELD_IDS =
      HoldReason.of(
              "ICEBERG_PARTIAL_FIELD_IDS",
              "{file} has the table's field ids on its columns, but a foreign one on {column}.",
              Remedy.rewriteFiles(
                  "Rewrite the data files with an id on every field, or on none, and have the table's writers do the same.",
                  Goal.WHOLE_FIELD_IDS))
          .endedBySideFiles();

  /**
   * A list that holds structs or maps, or lies in a list of structs or an inner struct; a bare
   * repeated field; or any such list in a file with field ids. See [Hudi's lists](hudi.md#lists).
   *
   * <p>Iceberg's Spark reader returns other rows' elements under a `LIMIT`, and no name mapping
   * makes it fail on just such a column while Trino still reads it.
   */
  public static final HoldReason TWO_LEVEL_LIST =
      HoldReason.of(
              "ICEBERG_TWO_LEVEL_LIST",
              "{file} holds column {column} as a two-level Parquet list, which Iceberg would misread.",
              Remedy.rewriteFiles(
                  "Rewrite the data files with three-level lists, and have the table's writers use them.",
                  Goal.THREE_LEVEL_LISTS))
          .endedBySideFiles();

  /**
   * Such as Hudi's `timestamp-millis`, or Spark's `TIMESTAMP_MILLIS`.
   *
   * <p>The reader takes the statistics in the file's own footer for microseconds, whatever the
   * table's metadata says.
   */
  public static final HoldReason MILLISECONDS =
      HoldReason.of(
              "ICEBERG_MILLISECONDS",
              "{file} holds column {column} in milliseconds, and Iceberg's reader loses such rows under a filter.",
              Remedy.rewriteFiles(
                  "Rewrite the data files with microseconds, and have the table's writers use them.",
                  Goal.MICROSECONDS))
          .endedBySideFiles();

  /**
   * A file that was imported without the column.
   *
   * <p>Delta's own reader fails on such a file, so the source has no rows that a mirror could
   * equal.
   */
  public static final HoldReason REQUIRED_COLUMN_MISSING =
      HoldReason.of(
          "ICEBERG_REQUIRED_COLUMN_MISSING",
          "{file} lacks column {column}, which the table declares NOT NULL.",
          Remedy.rewriteFiles());

  /**
   * Two live columns, of which one was once stored under the other's name. A stored name `a.b`
   * counts as that of a struct's field.
   *
   * <p>A table has one name mapping for all of its files, and that gives a name to one column only.
   */
  public static final HoldReason NAME_REUSED =
      HoldReason.of(
              "ICEBERG_NAME_REUSED",
              "Two columns have been stored under the name {name}, which Iceberg cannot tell apart in files without field ids.",
              Remedy.rewriteFiles(
                  "Rewrite the table's data files with the present names.", Goal.PLAIN_NAMES))
          .endedBySideFiles();

  /**
   * Such as a column `a.b` beside a struct `a` with a field `b`.
   *
   * <p>Iceberg indexes a schema by dotted names, and refuses one that has a name twice.
   */
  public static final HoldReason DOTTED_NAME =
      HoldReason.of(
          "ICEBERG_DOTTED_NAME",
          "Column \"{column}\" has a dot in its name, and Iceberg cannot tell it from a nested field of the same spelling.",
          Holds.RENAME);

  /**
   * A map of variants, or an array of shredded ones, in a column-mapped Delta table.
   *
   * <p>Iceberg ignores the name mapping for a file that has any field id, so nothing can give the
   * variant one.
   */
  public static final HoldReason VARIANT_WITHOUT_ID =
      HoldReason.of(
              "ICEBERG_VARIANT_WITHOUT_ID",
              "{file} has no field id on variant {column}, so Spark fails on it, and Trino fails on variants that are shredded or in a map.",
              "Take Iceberg off the table's targets, or keep the variant in a top-level column.")
          .endedBySideFiles();

  /**
   * A table for which nobody has given the setting gets version 3.
   *
   * <p>Format version 2 has no variant type.
   */
  public static final HoldReason NEEDS_VERSION_3 =
      HoldReason.of(
          "ICEBERG_NEEDS_VERSION_3",
          "Column {column} is a variant, which needs Iceberg format version 3, and icebergFormatVersion is set to 2.",
          "Set icebergFormatVersion to 3.");

  private IcebergHolds() {}
}
