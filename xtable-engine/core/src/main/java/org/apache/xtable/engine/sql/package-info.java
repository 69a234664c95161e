/**
 * Spark SQL's types, schemas and literals as text, which Delta logs, Parquet footers and catalogs
 * hold.
 */
package org.apache.xtable.engine.sql;
