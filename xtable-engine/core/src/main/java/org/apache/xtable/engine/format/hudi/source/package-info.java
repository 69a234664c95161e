/**
 * Reads a Hudi table's versions, schemas and files. Of the Hudi packages it imports only {@code
 * table}, and it writes nothing.
 */
package org.apache.xtable.engine.format.hudi.source;
