/**
 * A Delta table as a source: its versions, its commits, and the SQL that ends a hold. It may use
 * {@code read} and {@code log} but not {@code target}, and never writes.
 */
package org.apache.xtable.engine.format.delta.source;
