/**
 * Parts of a mirror that several formats, or a format and a catalog, have in common. It uses {@code
 * spi} and what lies below that.
 */
package org.apache.xtable.engine.mirror;
