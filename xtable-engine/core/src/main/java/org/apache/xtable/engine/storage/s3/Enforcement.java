package org.apache.xtable.engine.storage.s3;

/** What becomes of {@code If-None-Match} between a driver and a bucket. */
public enum Enforcement {
  ENFORCED,
  /** The server replaces the object all the same. */
  IGNORED,
  /** The server fails a request that has the header. */
  REJECTED,
  /** The connector is not S3A, or its internals are not as expected. */
  NOT_SENT
}
