/**
 * The classes that users name: the Java API, the listeners, the SQL extension and the main class.
 * They hand over to the packages below, none of which uses this one.
 */
package org.apache.xtable.spark;
