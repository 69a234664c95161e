/**
 * The client of Unity Catalog, which holds Delta mirrors and can name a source. It uses {@code
 * http}.
 */
package org.apache.xtable.engine.catalog.unity;
