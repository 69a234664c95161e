/**
 * Has the job's own writer make files that suit the mirrors' readers, where that can harm no writer
 * of any table.
 */
package org.apache.xtable.spark.steering;
