/** Reads the rows of a file slice's base file as Hudi's Spark reader shows them. */
package org.apache.xtable.engine.format.hudi.base;
