/** Where data files lie, how they are partitioned, and rows that are deleted from them. */
package org.apache.xtable.it.exactness.files;
