package org.apache.xtable.engine.model;

/** A sync would not fit in memory. An older version would not either, so none is tried. */
public final class TooLargeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public TooLargeException(String message) {
    super(message);
  }
}
