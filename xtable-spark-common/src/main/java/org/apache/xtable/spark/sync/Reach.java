package org.apache.xtable.spark.sync;

/** How a command came to a table, which decides what is an error and what is passed over. */
public enum Reach {
  /** The user gave this one table, so the command works on it even if it is turned off. */
  NAMED,
  /** It is one entry of a list. It is passed over if it is turned off. */
  LISTED,
  /** It fits a pattern. It is also passed over if it is no source, or has no targets. */
  MATCHED
}
