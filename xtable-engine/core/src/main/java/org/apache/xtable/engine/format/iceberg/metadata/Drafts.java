package org.apache.xtable.engine.format.iceberg.metadata;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.xtable.engine.storage.Draft;
import org.apache.xtable.engine.storage.Storage;

/** Writes a file together with the files that it names, and shows it only after them. */
public final class Drafts {
  private Drafts() {}

  /** Returns what {@link Draft#publish} does. */
  public static boolean publishAfter(
      Storage storage, List<Runnable> writes, Supplier<Draft> drafting) {
    AtomicReference<Draft> draft = new AtomicReference<>();
    List<Runnable> calls = new ArrayList<>(List.of(() -> draft.set(drafting.get())));
    calls.addAll(writes);
    try {
      storage.atOnce(calls.toArray(Runnable[]::new));
      return requireNonNull(draft.get()).publish();
    } finally {
      Optional.ofNullable(draft.get()).ifPresent(Draft::close);
    }
  }
}
