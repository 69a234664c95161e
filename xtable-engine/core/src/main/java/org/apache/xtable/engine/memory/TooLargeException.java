package org.apache.xtable.engine.memory;

import org.apache.xtable.engine.hold.HeldException;

/** A sync does not fit in memory. Unlike after a hold, no older version is tried. */
public final class TooLargeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final HeldException hold;
  private final boolean mayFitAlone;

  TooLargeException(HeldException hold, boolean mayFitAlone) {
    super(hold.getMessage());
    this.hold = hold;
    this.mayFitAlone = mayFitAlone;
  }

  /** Whether the amount fits by itself, so that it may once the table's other mirror is done. */
  public boolean mayFitAlone() {
    return mayFitAlone;
  }

  /** The hold that the result reports. */
  public HeldException hold() {
    return hold;
  }
}
