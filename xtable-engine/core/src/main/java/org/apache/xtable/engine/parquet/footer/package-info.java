/**
 * Reads a footer's bytes, and takes from them only what differs from file to file. Parquet's own
 * parser builds objects for all of it, which would be most of a first sync.
 */
package org.apache.xtable.engine.parquet.footer;
