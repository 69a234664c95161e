/**
 * File systems that use the credentials which a catalog vends for one table. None of them enters
 * Hadoop's cache, where another table or the job would find it.
 */
package org.apache.xtable.engine.storage.vended;
