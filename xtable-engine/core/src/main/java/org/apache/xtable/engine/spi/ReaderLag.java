package org.apache.xtable.engine.spi;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What readers of a mirror's path get, when that is not the mirror's newest commit. */
@AutoValue
public abstract class ReaderLag {

  public static ReaderLag of(String description, @Nullable Cursor cursor) {
    return new AutoValue_ReaderLag(description, Optional.ofNullable(cursor));
  }

  /** A whole sentence. */
  public abstract String description();

  /** Empty if they get no version of the source. */
  public abstract Optional<Cursor> cursor();
}
