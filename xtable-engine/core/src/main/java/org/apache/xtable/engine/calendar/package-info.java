/** Which old dates and timestamps Spark converts as it reads a Parquet file. */
package org.apache.xtable.engine.calendar;
