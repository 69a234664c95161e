/**
 * A Paimon table as a source: its versions, their files in the model's terms, and the commits
 * between them. It may use {@code rows} and {@code table}, and never writes.
 */
package org.apache.xtable.engine.format.paimon.source;
