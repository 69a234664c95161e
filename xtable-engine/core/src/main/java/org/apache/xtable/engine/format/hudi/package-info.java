/**
 * Hudi as a source and as a mirror. Only {@code HudiFormat} lives here, and no other format may
 * import it or the packages below it.
 */
package org.apache.xtable.engine.format.hudi;
