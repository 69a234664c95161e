/**
 * Runs work on each of many files, on the driver or on Spark's executors. It gives a task the
 * table's {@code storage}, and reaches Spark only through the API's {@code Cluster}.
 */
package org.apache.xtable.engine.task;
