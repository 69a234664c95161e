package org.apache.xtable.engine.spi;

import java.util.Optional;
import java.util.function.Function;

/** A format's entry point. It is found by name: {@code DELTA} has {@code DeltaFormat}. */
public interface FormatProvider {
  Source source(TableContext table);

  /** Empty for a format that can only be a source. */
  default Optional<Function<TableContext, Target>> target() {
    return Optional.empty();
  }

  /**
   * Of the formats that find a table in one folder, only those of the highest rank count. A format
   * that has no metadata of its own, and so would find a table anywhere, ranks below 0.
   */
  default int rank() {
    return 0;
  }
}
