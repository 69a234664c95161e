/**
 * Writes and reads Paimon tables with Paimon's own library. The integration tests compile it too.
 */
package org.apache.xtable.paimon;
