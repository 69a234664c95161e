/**
 * The engine's entry point, which wires a table's sync, inspection and catalogs together. It may
 * use every package but those of the formats, which it reaches through their providers.
 */
package org.apache.xtable.engine;
