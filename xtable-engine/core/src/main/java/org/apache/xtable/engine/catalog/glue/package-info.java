/** Implements {@code metastore} for AWS Glue, over its JSON protocol. */
package org.apache.xtable.engine.catalog.glue;
