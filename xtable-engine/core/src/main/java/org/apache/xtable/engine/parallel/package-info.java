/**
 * Makes a sync's storage calls at the same time, on threads that still work while the JVM exits. It
 * uses only {@code memory}.
 */
package org.apache.xtable.engine.parallel;
