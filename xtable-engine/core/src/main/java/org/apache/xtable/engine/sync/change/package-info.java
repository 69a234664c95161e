/**
 * Works out the files by which a mirror differs from its source, and carries them from the source's
 * thread to each mirror's. It uses {@code spi}, and never commits.
 */
package org.apache.xtable.engine.sync.change;
