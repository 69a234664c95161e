package org.apache.xtable.engine.storage.io;

import org.apache.xtable.engine.model.Location;

/** Storage failed in a way that leaves open whether a commit was applied. */
public final class CommitUnknownException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CommitUnknownException(Location commit, Exception cause) {
    super("Could not tell whether " + commit + " was written: " + cause, cause);
  }
}
