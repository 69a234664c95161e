/**
 * The types that pass between the Spark side and the engine, which has a class loader of its own.
 * They use only the JDK.
 */
package org.apache.xtable.engine.api;
