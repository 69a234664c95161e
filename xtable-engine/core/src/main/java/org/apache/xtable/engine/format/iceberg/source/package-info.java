/**
 * An Iceberg table as a source: its versions, what changed between them, and the SQL that ends a
 * hold. It uses {@code read} and {@code metadata}, and writes nothing.
 */
package org.apache.xtable.engine.format.iceberg.source;
