/**
 * Reads Parquet footers, checks which columns each reader would take from a file, and reads and
 * writes metadata kept as Parquet. It uses {@code task}, {@code storage} and {@code model}, and
 * knows no table format's metadata.
 */
package org.apache.xtable.engine.parquet;
