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
 * The right to create one file, on a store that would let two writers do so. Each writes an intent
 * file and then lists the folder. Of two that overlap, at least one sees the other and steps back.
 * Ages are judged by the store's clock alone, so the drivers' clocks need not agree.
 */
public final class Lease implements Closeable {
  /** The Hadoop setting for how long a dead writer's intent holds up the others. */
  public static final String TERM_KEY = "xtable.lease.term";

  public static final Duration DEFAULT_TERM = Duration.ofSeconds(30);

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

  public Lease(Connector connector, FileWrites writes, Location file, Duration term) {
    this.connector = connector;
    this.writes = writes;
    this.file = file;
    this.term = term;
    this.prefix = Leftovers.intentPrefix(file);
    this.intent = Leftovers.intentBeside(file);
  }

  public static Duration termIn(Configuration configuration) {
    try {
      return Duration.ofMillis(
          configuration.getTimeDuration(
              TERM_KEY, DEFAULT_TERM.toSeconds(), TimeUnit.SECONDS, TimeUnit.MILLISECONDS));
    } catch (NumberFormatException e) {
      throw new CannotSyncException(
          TERM_KEY + " is '" + configuration.get(TERM_KEY) + "'. Give a time such as 30s or 2m.");
    }
  }

  /** Waits for its turn. Returns false once the file exists. */
  public boolean takeUnlessFileExists() throws IOException {
    long start = System.nanoTime();
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      announcedNanos = System.nanoTime();
      writes.create(intent).close();
      boolean isAlone = isAlone(connector.list(file.parent()));
      // Asked after the listing, which is no snapshot: a holder withdraws after it has published.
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

  /** Half of the term is kept back for the store's coarse clock and for the request in flight. */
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
