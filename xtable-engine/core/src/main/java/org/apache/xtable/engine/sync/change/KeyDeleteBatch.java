package org.apache.xtable.engine.sync.change;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.DeleteResolver;
import org.apache.xtable.engine.spi.DeleteResolver.Resolved;
import org.apache.xtable.engine.spi.SourceVersion;

/** Collects the files that have deletes by key, so that many are resolved at once. */
public final class KeyDeleteBatch {
  private static final int MOST_FILES = 16_384;
  private static final int GROWTH = 4;

  private final MemoryAccount memory;
  private final DeleteResolver resolver;
  private final boolean endsAtADelete;
  private final List<DataFile> files = new ArrayList<>();
  private final List<Consumer<Resolved>> takers = new ArrayList<>();
  private final Consumer<List<Resolved>> beforeTaking;
  private long bytes;

  /**
   * Makes an empty batch.
   *
   * @param endsAtADelete whether the first deleted row holds the mirror, so that no more are needed
   */
  KeyDeleteBatch(
      MemoryAccount memory,
      DeleteResolver resolver,
      boolean endsAtADelete,
      Consumer<List<Resolved>> beforeTaking) {
    this.memory = memory;
    this.resolver = resolver;
    this.endsAtADelete = endsAtADelete;
    this.beforeTaking = beforeTaking;
  }

  /** Streams a version's files with their deletes resolved from the source alone. */
  public static void forEachFile(
      SourceVersion version,
      MemoryAccount memory,
      Predicate<Location> wanted,
      Consumer<DataFile> action) {
    DeleteResolver resolver =
        version.deleteResolver(DeleteResolver.Mirrored.NOTHING, Optional.empty());
    KeyDeleteBatch batch = new KeyDeleteBatch(memory, resolver, false, resolved -> {});
    batch.around(
        () ->
            version.forEachFile(
                file -> {
                  if (wanted.test(file.location())) {
                    batch.add(file, action, resolved -> action.accept(resolved.file()));
                  }
                }));
  }

  /** Runs work that adds files, and then resolves those that are left. */
  void around(Runnable work) {
    try {
      work.run();
      flush();
    } finally {
      memory.release(this);
    }
  }

  /**
   * Passes a file that needs no resolving to {@code direct} now, and any other to the taker later.
   */
  void add(DataFile file, Consumer<DataFile> direct, Consumer<Resolved> taker) {
    Optional<DataFile> known =
        file.keyDeletes().isEmpty()
            ? Optional.of(file)
            : endsAtADelete ? resolver.resolveIfItHeld(file) : Optional.empty();
    if (known.isPresent()) {
      direct.accept(known.get());
      return;
    }
    files.add(file);
    takers.add(taker);
    bytes += file.heapBytes() + file.mostBytesOfDeletes();
    if (files.size() == MOST_FILES || !memory.mayBuffer(this, bytes)) {
      flush();
    }
  }

  private void flush() {
    int start = 0;
    for (int count = endsAtADelete ? 1 : MOST_FILES; start < files.size(); count *= GROWTH) {
      List<Resolved> results =
          resolver.resolve(files.subList(start, Math.min(files.size(), start + count)));
      beforeTaking.accept(results);
      for (Resolved result : results) {
        takers.get(start++).accept(result);
      }
    }
    files.clear();
    takers.clear();
    bytes = 0;
  }
}
