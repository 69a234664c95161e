/**
 * Reaches what cannot be called plainly from Java: fields of the formats' classes, Scala
 * collections, and the thread's Spark session and Hadoop user. It uses no other package of ours.
 */
package org.apache.xtable.spark.interop;
