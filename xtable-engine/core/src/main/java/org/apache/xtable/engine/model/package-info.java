/**
 * Schemas, partitions, files, statistics and deleted rows, in no format's terms. It uses no other
 * package of the engine, and reads nothing itself.
 */
package org.apache.xtable.engine.model;
