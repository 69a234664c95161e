/**
 * Follows a running job, syncs the tables that it writes, and refuses its writes to mirrors. Spark
 * calls this code, so no failure but such a refusal may leave it.
 */
package org.apache.xtable.spark.trigger;
