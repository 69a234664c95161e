/**
 * Runs {@code status}, {@code verify} and {@code doctor} for SQL and the command line. It reaches
 * tables through {@code sync}, and answers in the rows of {@code result}.
 */
package org.apache.xtable.spark.inspect;
