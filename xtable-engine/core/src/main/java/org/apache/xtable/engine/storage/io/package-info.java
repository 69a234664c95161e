/**
 * Streams, buffers, listings and the exceptions that tell an outage from damage. It opens no
 * table's file, and uses no other storage package.
 */
package org.apache.xtable.engine.storage.io;
