package org.apache.xtable.engine.storage.s3;

/** The header could not be added, and so the object was not sent. */
final class UnexpectedInternals extends RuntimeException {
  private static final long serialVersionUID = 1L;

  UnexpectedInternals(Throwable cause) {
    super("This version of hadoop-aws cannot be made to send If-None-Match", cause);
  }
}
