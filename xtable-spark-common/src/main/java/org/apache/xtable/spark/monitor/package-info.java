/**
 * Remembers this driver's syncs, and shows them as metrics and as a tab of Spark's UI. It reads
 * only the engine's results, and never storage.
 */
package org.apache.xtable.spark.monitor;
