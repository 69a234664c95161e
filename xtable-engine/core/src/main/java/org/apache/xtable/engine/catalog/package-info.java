/**
 * Publishes mirrors to catalogs, with a timeout and without secrets in errors. It knows a mirror
 * only by its description. The clients are in the subpackages, which it never imports.
 */
package org.apache.xtable.engine.catalog;
