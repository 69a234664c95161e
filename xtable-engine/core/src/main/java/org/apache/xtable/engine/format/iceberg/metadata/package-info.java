/**
 * Finds and parses Iceberg's metadata files and manifests through the engine's storage, and
 * declares the format's holds. It uses no other Iceberg package.
 */
package org.apache.xtable.engine.format.iceberg.metadata;
