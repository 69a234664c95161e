/** Versions over time: rollbacks, replaced tables, time travel and maintenance. */
package org.apache.xtable.it.exactness.history;
