/** Types, names, statistics and changes of schema. */
package org.apache.xtable.it.exactness.columns;
