/**
 * Loads the engine and its libraries from the jars nested in the bundle, apart from the job's
 * classes. It uses only the engine's API.
 */
package org.apache.xtable.spark.loader;
