/** Readers and writers other than the Spark that made the mirror, and the limits of readers. */
package org.apache.xtable.it.exactness.readers;
