/**
 * Iceberg as a source and as a mirror. Its packages depend in one direction: {@code source} and
 * {@code target} use {@code read}, which uses {@code metadata}.
 */
package org.apache.xtable.engine.format.iceberg;
