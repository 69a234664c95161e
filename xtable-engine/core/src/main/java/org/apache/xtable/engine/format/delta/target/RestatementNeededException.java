package org.apache.xtable.engine.format.delta.target;

/** A change cannot be committed as a difference. The commit has to list every file again. */
final class RestatementNeededException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  RestatementNeededException(String reason) {
    super(reason);
  }
}
