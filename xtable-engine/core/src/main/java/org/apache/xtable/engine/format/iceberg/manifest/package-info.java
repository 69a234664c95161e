/**
 * The bytes of manifests and manifest lists. Iceberg's own reader and writer work out their plans
 * anew for each file, which takes longer than the rest of a routine sync.
 */
package org.apache.xtable.engine.format.iceberg.manifest;
