/**
 * Commits an Iceberg mirror, keeps its pointer, and expires its old versions. It uses {@code read}
 * and {@code metadata}, and never {@code source}.
 */
package org.apache.xtable.engine.format.iceberg.target;
