/**
 * Signs in to AWS and signs requests, for Glue and for REST catalogs. Only this package may use the
 * AWS SDK, with which it shares a class loader of its own in a bundle. So its public signatures
 * must not name the SDK's types.
 */
package org.apache.xtable.engine.catalog.aws;
