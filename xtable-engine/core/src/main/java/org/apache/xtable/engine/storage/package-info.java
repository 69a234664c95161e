/**
 * A table's file access, behind {@link org.apache.xtable.engine.storage.Storage}. It knows no table
 * format, and reaches file systems only through {@code storage.store}.
 */
package org.apache.xtable.engine.storage;
