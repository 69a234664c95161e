/**
 * What the Spark side knows of each table format, in one class per format. It reaches the formats'
 * own libraries only by name, because a job may have none of them.
 */
package org.apache.xtable.spark.format;
