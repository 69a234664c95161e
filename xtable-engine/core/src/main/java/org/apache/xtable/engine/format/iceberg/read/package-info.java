/**
 * Turns Iceberg's schemas, manifest entries and delete files into the neutral model, for a source
 * or for a mirror. Of the Iceberg packages it uses only {@code metadata}.
 */
package org.apache.xtable.engine.format.iceberg.read;
