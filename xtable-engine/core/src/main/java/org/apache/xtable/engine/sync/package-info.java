/**
 * The steps of a sync, which start in {@code TableSync}. It knows sources and targets only through
 * {@code spi}, and publishes through {@code catalog}.
 */
package org.apache.xtable.engine.sync;
