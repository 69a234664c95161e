/**
 * The actions that Delta's commits and checkpoints consist of, and their JSON and Parquet forms. It
 * uses no other Delta package.
 */
package org.apache.xtable.engine.format.delta.log.action;
