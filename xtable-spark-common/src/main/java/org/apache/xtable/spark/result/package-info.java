/**
 * The columns and rows of every result, which SQL and the command line share. It turns the engine's
 * results into rows, and does no I/O.
 */
package org.apache.xtable.spark.result;
