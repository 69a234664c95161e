/**
 * Parses and runs {@code CALL xtable.…}, apart from what differs between Spark lines. It works
 * through {@code sync} and {@code inspect}.
 */
package org.apache.xtable.spark.sql;
