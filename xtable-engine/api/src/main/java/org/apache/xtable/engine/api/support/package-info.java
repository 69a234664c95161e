/** Small classes that both the Spark side and the engine need. They use only the JDK. */
package org.apache.xtable.engine.api.support;
