/**
 * Plans, stages and publishes the commits of a Hudi mirror, and checks and tidies it. It may import
 * {@code table} and the packages below this one, never {@code source}.
 */
package org.apache.xtable.engine.format.hudi.target;
