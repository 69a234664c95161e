/** A Paimon table's metadata on storage, and its holds. It reads no data file, and never writes. */
package org.apache.xtable.engine.format.paimon.table;
