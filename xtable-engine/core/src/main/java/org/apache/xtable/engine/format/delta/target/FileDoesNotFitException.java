package org.apache.xtable.engine.format.delta.target;

import java.util.Optional;
import java.util.function.Supplier;
import org.apache.xtable.engine.hold.HeldException;

/** A file does not read correctly under a layout. Another layout may fit it. */
final class FileDoesNotFitException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Supplier<DeltaLayout> next;

  FileDoesNotFitException(HeldException held, Optional<DeltaLayout> alternative) {
    this(held.getMessage(), () -> alternative.orElseThrow(() -> held));
  }

  private FileDoesNotFitException(String message, Supplier<DeltaLayout> next) {
    super(message);
    this.next = next;
  }

  /** For a commit of a difference, which the mirror answers by listing all files again. */
  static FileDoesNotFitException endedByRestating(String cause) {
    return new FileDoesNotFitException(
        cause,
        () -> {
          throw new IllegalStateException(cause);
        });
  }

  /** The layout to try next. Holds the mirror when there is none. */
  DeltaLayout nextLayout() {
    return next.get();
  }
}
