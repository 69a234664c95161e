package org.apache.xtable.engine.catalog;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.store.Lease;
import org.jspecify.annotations.Nullable;

/** One attempt to update an entry. It gives a client the mirror, a lease and more time. */
public final class PublishAttempt {
  private final Publication publication;
  private final TableContext table;
  private final Supplier<Optional<MirrorDescription>> mirror;
  private final Supplier<Optional<MirrorDescription>> mirrorAsRead;
  private final TimedCall call;
  private final boolean thorough;
  private @Nullable MirrorDescription lastRead;

  PublishAttempt(
      Publication publication,
      TableContext table,
      Supplier<Optional<MirrorDescription>> mirror,
      Supplier<Optional<MirrorDescription>> mirrorAsRead,
      TimedCall call,
      boolean thorough) {
    this.publication = publication;
    this.table = table;
    this.mirror = mirror;
    this.mirrorAsRead = mirrorAsRead;
    this.call = call;
    this.thorough = thorough;
  }

  /** The next attempt. It also lists partitions, since another writer has been at work. */
  PublishAttempt repeated() {
    return new PublishAttempt(
        publication, table, mirror, Optional::empty, call, /* thorough= */ true);
  }

  public Publication publication() {
    return publication;
  }

  public TableContext table() {
    return table;
  }

  /** Whether to list the entry's partitions even if its digest says that they are current. */
  public boolean isThorough() {
    return thorough;
  }

  /** Reads the mirror as it is now. */
  public MirrorDescription readMirror() {
    lastRead = call.withoutTimeout(mirror).orElseThrow(CatalogException::mirrorRemoved);
    return lastRead;
  }

  /**
   * Whether the entry equals the mirror as this sync has read it, which spares reading it again.
   * Any write has to go by {@link #readMirror}, since that view may be older than the entry.
   */
  public boolean isCurrent(Predicate<MirrorDescription> entryEquals) {
    return call.withoutTimeout(mirrorAsRead).filter(entryEquals).isPresent();
  }

  public Map<List<String>, Location> partitionsOf(MirrorDescription description) {
    return call.withoutTimeout(description::partitions);
  }

  /**
   * Runs work under a lease, for writes that the catalog cannot make conditional. Call it after
   * {@link #readMirror}. The work has to read again whatever its writes depend on.
   */
  public <T> T exclusively(Supplier<T> work) {
    // The catalog's name is left out, since two jobs may call the same catalog by different names.
    String entry = String.join(".", publication.namespace()) + "." + publication.table();
    Location name =
        requireNonNull(lastRead)
            .folder()
            .child("entry-" + TextDigest.of(entry.toLowerCase(Locale.ROOT)));
    Lease lease = call.withoutTimeout(() -> table.storage().takeLease(name));
    try (lease) {
      return work.get();
    }
  }

  /** Gives long work, such as many batches of partitions, a fresh timeout for its next step. */
  public void madeProgress() {
    call.restartClock();
  }

  /** Whether the mirror has moved on since it was last read. */
  public boolean isOvertaken() {
    String published = requireNonNull(lastRead).revision();
    return !readMirror().revision().equals(published);
  }
}
