/**
 * Names, paths and catalog entries of tables, and the tables that a query touches. These are plain
 * values, which use only Hadoop's paths and the engine's API.
 */
package org.apache.xtable.spark.table;
