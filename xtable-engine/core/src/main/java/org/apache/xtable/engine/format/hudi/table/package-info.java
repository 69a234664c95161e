/**
 * Hudi's own files: properties, timeline, commits, logs, HFiles and the names of things. It imports
 * no other Hudi package of the engine.
 */
package org.apache.xtable.engine.format.hudi.table;
