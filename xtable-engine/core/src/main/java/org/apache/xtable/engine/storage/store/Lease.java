package org.apache.xtable.engine.storage.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * The right to create one file, on a store that would let two writers do so. Each writer creates an
 * intent file and then lists the folder, so of two that overlap, at least one sees the other and
 * backs off. An intent expires by the store's clock, so the drivers' clocks need not agree.
 */
public final class Lease implements Closeable {
  /** The Hadoop setting for how long a dead writer's intent holds up the others. */
  static final String TERM_KEY = "xtable.lease.term";

  private static final Duration DEFAULT_TERM = Duration.ofSeconds(30);

  private static final int TERMS_OF_PATIENCE = 4;
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final long LONGEST_PAUSE_MILLIS = 2000;

  private final Connector connector;
  private final FileWrites writes;
  private final Location file;
  private final Duration term;
  private final String prefix;
  private final Location intent;
  private long announcedNanos;

  Lease(Connector connector, FileWrites writes, Location file, Duration term) {
    this.connector = connector;
    this.writes = writes;
    this.file = file;
    this.term = term;
    this.prefix = Leftovers.intentPrefix(file);
    this.intent = Leftovers.intentBeside(file);
  }

  static Duration termIn(Configuration configuration) {
    try {
      return Duration.ofMillis(
          configuration.getTimeDuration(
              TERM_KEY, DEFAULT_TERM.toSeconds(), TimeUnit.SECONDS, TimeUnit.MILLISECONDS));
    } catch (NumberFormatException e) {
      throw new CannotSyncException(
          TERM_KEY + " is '" + configuration.get(TERM_KEY) + "'. Give a time such as 30s or 2m.");
    }
  }

  /** Waits until this writer has the lease. Returns false if the file exists by then. */
  boolean takeUnlessFileExists() throws IOException {
    long start = System.nanoTime();
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      announcedNanos = System.nanoTime();
      writes.create(intent).close();
      boolean isAlone = isAlone(connector.list(file.parent()));
      // Checked after the listing, which may have missed an intent that its owner deleted after
      // publishing the file.
      if (connector.find(file).isPresent()) {
        return false;
      }
      if (isAlone && isSafe()) {
        return true;
      }
      connector.delete(intent, false);
      if (System.nanoTime() - start > TERMS_OF_PATIENCE * term.toNanos()) {
        throw new IOException(
            "No lease could be taken, as other writers hold it or the store is too slow for "
                + TERM_KEY
                + "="
                + term.toMillis()
                + "ms");
      }
      sleepUpTo(pause);
    }
  }

  /** Only half of the term counts, to allow for a coarse store clock and a request in flight. */
  boolean isSafe() {
    return System.nanoTime() - announcedNanos < term.toNanos() / 2;
  }

  private boolean isAlone(List<FileInfo> listing) {
    Optional<FileInfo> own =
        listing.stream().filter(entry -> entry.location().equals(intent)).findFirst();
    if (own.isEmpty()) {
      return false;
    }
    long expiry = own.get().modificationTime() - term.toMillis();
    return listing.stream()
        .filter(entry -> entry.location().name().startsWith(prefix))
        .allMatch(entry -> entry.location().equals(intent) || entry.modificationTime() < expiry);
  }

  private static void sleepUpTo(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(millis));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for a lease");
    }
  }

  @Override
  public void close() {
    connector.discard(intent);
  }
}
