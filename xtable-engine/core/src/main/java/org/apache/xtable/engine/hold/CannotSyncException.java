package org.apache.xtable.engine.hold;

/** A sync fails for a known reason that lies neither in storage nor in this code. */
public final class CannotSyncException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The message is whole sentences: the cause, and the remedy if the user has one. */
  public CannotSyncException(String message) {
    super(message);
  }

  /** The result's message also quotes the cause. */
  public CannotSyncException(String message, Throwable cause) {
    super(message, cause);
  }
}
