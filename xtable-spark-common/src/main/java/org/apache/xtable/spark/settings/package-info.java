/**
 * Declares every setting, and reads settings from Spark's configuration and from YAML files. It may
 * use {@code table} and {@code interop}.
 */
package org.apache.xtable.spark.settings;
