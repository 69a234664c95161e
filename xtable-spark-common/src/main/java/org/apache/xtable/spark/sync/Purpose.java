package org.apache.xtable.spark.sync;

/** What a command does to a table, which decides the targets where nothing names them. */
public enum Purpose {
  /** Takes the mirrors that exist. */
  SYNC,
  /** Takes the mirrors that exist, also where the targets are {@code none}. */
  INSPECT,
  /** Like {@link #INSPECT}, and also works on a table that is turned off. */
  REMOVE,
  /** Takes every format. */
  PLAN
}
