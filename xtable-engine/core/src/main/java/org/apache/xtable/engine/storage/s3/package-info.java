/**
 * Creates an S3 object only if its name is free, with any hadoop-aws, and proves that the server
 * enforces that. It has no class of hadoop-aws or of the AWS SDK at compile time.
 */
package org.apache.xtable.engine.storage.s3;
