/**
 * Reads Spark's plans and catalogs, and plugs into its parser and UI. It is compiled once for each
 * Spark line, and the rest of the runtime sees it only as a {@code SparkAdapter}.
 */
package org.apache.xtable.spark.adapter;
