/**
 * Hadoop's file systems and the local disk, with the safe way to commit on each. No other package
 * opens a file system. It builds on {@code storage.io}.
 */
package org.apache.xtable.engine.storage.store;
