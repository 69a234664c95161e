/**
 * The client of an Iceberg REST catalog. It uses {@code http}, and Iceberg's library to build
 * commits.
 */
package org.apache.xtable.engine.catalog.rest;
