/**
 * Reads the rows that Paimon shows for a data file, where no mirror can take them from the file: it
 * decodes ORC and Avro, casts, and merges by key. It may use {@code table}.
 */
package org.apache.xtable.engine.format.paimon.rows;
