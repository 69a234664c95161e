/**
 * Turns a Delta log's schema, add actions and statistics into the engine's model, for a source and
 * for the check of a mirror. It may use {@code log}, and never writes.
 */
package org.apache.xtable.engine.format.delta.read;
