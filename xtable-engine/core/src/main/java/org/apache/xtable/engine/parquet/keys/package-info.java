/**
 * Finds the rows of Parquet files whose key columns hold given values. It reads only those columns,
 * and only the pages whose statistics can match. It knows no table format's metadata.
 */
package org.apache.xtable.engine.parquet.keys;
