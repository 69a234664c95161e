package org.apache.xtable.engine.format.paimon.table;

import org.apache.xtable.engine.hold.HoldReason;

/** The reasons for a hold that only a Paimon source has. */
public final class PaimonHolds {
  private static final String REWRITE =
      "Rewrite the table's data files, as by an overwrite with its own rows.";

  /**
   * A primary-key table without deletion vectors, between two full compactions. [Side
   * files](paimon.md#primary-key-tables) serve the common merge engines.
   *
   * <p>Paimon's reader merges the rows of one key as it reads, and nothing in the table's metadata
   * says which rows win.
   */
  public static final HoldReason NEEDS_MERGE =
      HoldReason.of(
              "PAIMON_NEEDS_MERGE",
              "{file} {overlaps another file}, so Paimon merges its rows as it reads.",
              "Run a full compaction. The mirror stays current only if one follows each write.")
          .endedBySideFiles();

  /**
   * Any [change of type](paimon.md#schema-changes) that may change a value, such as `INT` to
   * `STRING`, or a new length of a `VARCHAR`.
   *
   * <p>Paimon casts the values of older files as it reads, and no other format can ask for that.
   */
  public static final HoldReason TYPE_CHANGED =
      HoldReason.of(
              "PAIMON_TYPE_CHANGED",
              "Column {column} has type {type}, and Paimon casts it from {stored type} as it reads {file}.",
              REWRITE)
          .endedBySideFiles();

  /**
   * A file that was migrated from another format, or written before Paimon stored field ids, once a
   * name has passed from one column to another.
   *
   * <p>Paimon goes by the names of the schema that each file was written under, and the other
   * formats have one set of names for all files.
   */
  public static final HoldReason OTHER_COLUMN =
      HoldReason.of(
          "PAIMON_OTHER_COLUMN",
          "Paimon finds column {column} in {file} by a name, and the file's field ids do not lead to the same column.",
          REWRITE);

  /**
   * Such as `scan.fallback-branch`, `scan.snapshot-id`, `data-evolution.enabled`,
   * `query-auth.enabled` or `fields.….default-value`, and any unknown option of those families.
   *
   * <p>The table's rows are then not those of its latest snapshot's files, or not the same for
   * every reader.
   */
  public static final HoldReason READ_OPTION =
      HoldReason.of(
          "PAIMON_READ_OPTION",
          "The table's option {key} is \"{value}\", which may change what Paimon's reader returns.",
          "Reset the option if the table can do without it, or stop mirroring the table.");

  /**
   * A newer version of the metadata, a new kind of commit or index, or a partition whose folder
   * cannot be told from its values.
   *
   * <p>This release cannot know what the feature does to the rows.
   */
  public static final HoldReason UNKNOWN_FEATURE =
      HoldReason.of(
          "PAIMON_UNKNOWN_FEATURE",
          "The table has {feature}, which this release cannot read.",
          "Upgrade this job's bundle, or stop mirroring the table.");

  /**
   * A writer has committed the same file again.
   *
   * <p>Paimon returns its rows twice and refuses to rewrite it, and Delta and Hudi can list a file
   * only once.
   */
  public static final HoldReason FILE_LISTED_TWICE =
      HoldReason.of(
          "PAIMON_FILE_LISTED_TWICE",
          "The table lists {file} twice.",
          "Roll the table back to the snapshot before the second commit of that file.");

  /**
   * Only towards Iceberg, when the option `metadata.iceberg.storage` has Paimon write to the
   * table's own folder.
   *
   * <p>Both would number their files in `metadata`, and Paimon would build on the mirror's.
   */
  public static final HoldReason ICEBERG_METADATA =
      HoldReason.of(
          "PAIMON_ICEBERG_METADATA",
          "Paimon writes Iceberg metadata of its own to {folder}, so nothing is written there.",
          "Remove any Iceberg mirror there before the table's next commit. Then take Iceberg off the table's targets, or give the table a data path.");

  private PaimonHolds() {}
}
