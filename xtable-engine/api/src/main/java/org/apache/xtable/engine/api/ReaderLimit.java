package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Columns of an exact mirror on which one reader fails with an error, and the way round that. */
@AutoValue
public abstract class ReaderLimit {
  public static ReaderLimit of(
      String code, String reader, String effect, List<String> columns, String wayRound) {
    return new AutoValue_ReaderLimit(
        code, reader, effect, Collections.unmodifiableList(new ArrayList<>(columns)), wayRound);
  }

  /** Stays the same from one release to the next, such as {@code ICEBERG_TWO_LEVEL_LIST}. */
  @PublicApi
  public abstract String code();

  @PublicApi
  public abstract String reader();

  /** What the reader does, in words that follow its name. */
  @PublicApi
  public abstract String effect();

  /** The top-level columns. A query that needs none of them is not affected. */
  @PublicApi
  public abstract List<String> columns();

  @PublicApi
  public abstract String wayRound();

  @Override
  public final String toString() {
    return String.format(
        "[%s] %s %s. %s: %s. %s",
        code(),
        reader(),
        effect(),
        columns().size() == 1 ? "Column" : "Columns",
        String.join(", ", columns()),
        wayRound());
  }
}
