/**
 * Finds the table behind a name or path, and calls the engine for it, one caller at a time. It
 * knows nothing of what asked for the sync.
 */
package org.apache.xtable.spark.sync;
