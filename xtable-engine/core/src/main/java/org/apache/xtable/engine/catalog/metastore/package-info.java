/**
 * What an entry and its partitions hold in a Hive Metastore or in Glue, and when to write them. It
 * reaches either through {@link Metastore}, and imports neither client.
 */
package org.apache.xtable.engine.catalog.metastore;
