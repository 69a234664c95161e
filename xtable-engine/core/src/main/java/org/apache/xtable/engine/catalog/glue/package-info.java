/**
 * Implements {@code metastore} for AWS Glue. Only this package may use the AWS SDK, with which it
 * shares a class loader of its own in a bundle.
 */
package org.apache.xtable.engine.catalog.glue;
