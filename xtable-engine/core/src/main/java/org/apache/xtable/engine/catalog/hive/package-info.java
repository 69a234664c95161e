/**
 * Implements {@code metastore} for a Hive Metastore. Only this package may use Hive's client, which
 * the job's Spark supplies.
 */
package org.apache.xtable.engine.catalog.hive;
