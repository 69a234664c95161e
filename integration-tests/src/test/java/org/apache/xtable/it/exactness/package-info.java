/**
 * Tests that a mirror equals its source, with a subpackage for each topic. This package has the
 * mirrors that an earlier release stored, and the readers of table folders that all topics share.
 */
package org.apache.xtable.it.exactness;
