/**
 * Answers {@code status}, {@code verify} and {@code doctor}. It sees sources and mirrors only
 * through {@code spi} and a dry run of {@code sync}, and writes nothing but the doctor's probe
 * files.
 */
package org.apache.xtable.engine.inspect;
