/** Tables, files and histories that are drawn from a seed, and their generators. */
package org.apache.xtable.it.exactness.random;
