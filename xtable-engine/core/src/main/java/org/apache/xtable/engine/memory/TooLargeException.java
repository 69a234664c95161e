package org.apache.xtable.engine.memory;

import org.apache.xtable.engine.hold.HeldException;

/** A sync would not fit in memory. An older version would not either, so none is tried. */
public final class TooLargeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final HeldException hold;
  private final boolean mayFitAlone;

  TooLargeException(HeldException hold, boolean mayFitAlone) {
    super(hold.getMessage());
    this.hold = hold;
    this.mayFitAlone = mayFitAlone;
  }

  /** Whether only the sum was too large, part of which may be another mirror's. */
  public boolean mayFitAlone() {
    return mayFitAlone;
  }

  /** The hold that the result reports. */
  public HeldException hold() {
    return hold;
  }
}
