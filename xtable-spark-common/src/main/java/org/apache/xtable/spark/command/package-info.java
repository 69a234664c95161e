/**
 * Runs a command over any number of tables, for SQL, Java and the command line alike. It reaches
 * tables through {@code sync}, and answers in the rows of {@code result}.
 */
package org.apache.xtable.spark.command;
