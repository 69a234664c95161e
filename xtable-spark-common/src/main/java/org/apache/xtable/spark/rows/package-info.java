/**
 * Compares the rows of a mirror and its source in Spark jobs, through the formats' own readers. It
 * takes the versions to read from the engine, and the readers from {@code format}.
 */
package org.apache.xtable.spark.rows;
