/** A folder of plain Parquet files, or a catalog's table of them, as a source. */
package org.apache.xtable.engine.format.parquet;
