/**
 * Apache Paimon, as a source. The packages below import in one direction: {@code source} uses
 * {@code rows}, which uses {@code table}.
 */
package org.apache.xtable.engine.format.paimon;
