/**
 * Delta Lake, as a source and as a mirror. The packages below import in one direction: {@code
 * source} and {@code target} use {@code read}, which uses {@code log}, which uses {@code
 * log.action}.
 */
package org.apache.xtable.engine.format.delta;
