/**
 * Writes and reads a mirror's metadata table, which lists its files and their statistics. Of the
 * Hudi packages it imports {@code table} and {@code target.state}.
 */
package org.apache.xtable.engine.format.hudi.target.index;
