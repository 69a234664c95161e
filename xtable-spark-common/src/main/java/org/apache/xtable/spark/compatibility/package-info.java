/**
 * Checks that the bundle fits the job, and loads the adapter of its Spark line. This must run on
 * any Spark and on Java 8, so that a job that does not fit gets a clear error.
 */
package org.apache.xtable.spark.compatibility;
