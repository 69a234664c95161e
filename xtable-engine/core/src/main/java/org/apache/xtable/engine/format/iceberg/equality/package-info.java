/**
 * Resolves Iceberg's equality deletes to the positions of rows, starting from what a mirror has
 * resolved before. It uses {@code parquet.keys} to read the files, and {@code task} to run that.
 */
package org.apache.xtable.engine.format.iceberg.equality;
