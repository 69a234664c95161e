/**
 * The command line: its flags, its passes over the tables, and its text and JSON reports. It works
 * through {@code sync} and {@code inspect}.
 */
package org.apache.xtable.spark.cli;
