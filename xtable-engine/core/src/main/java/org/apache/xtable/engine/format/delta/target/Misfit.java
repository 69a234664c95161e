package org.apache.xtable.engine.format.delta.target;

import java.util.Optional;
import org.apache.xtable.engine.model.HeldException;

/** A file does not read correctly under a layout. Another layout may fit it. */
final class Misfit extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final HeldException held;
  private final transient Optional<DeltaLayout> alternative;

  Misfit(HeldException held, Optional<DeltaLayout> alternative) {
    super(held.getMessage());
    this.held = held;
    this.alternative = alternative;
  }

  /** The layout to try next. Holds the mirror when there is none. */
  DeltaLayout nextLayout() {
    return alternative.orElseThrow(() -> held);
  }
}
