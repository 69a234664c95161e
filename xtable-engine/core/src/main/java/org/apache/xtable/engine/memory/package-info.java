/**
 * The heap budget that a driver's syncs share. It uses only {@code hold}, for a sync that does not
 * fit.
 */
package org.apache.xtable.engine.memory;
