/**
 * Keeps a Delta mirror: chooses its layout, and writes its commits, deletion vectors and
 * checkpoints. It may use {@code read} and {@code log} but not {@code source}.
 */
package org.apache.xtable.engine.format.delta.target;
