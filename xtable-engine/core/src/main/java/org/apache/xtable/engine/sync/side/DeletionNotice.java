package org.apache.xtable.engine.sync.side;

import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.side.SideName;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.store.Leftovers;

/**
 * Names the side files that an upkeep is deleting, for a driver that is about to take one up again.
 * The upkeep writes its notice and then looks for claims, and the driver writes its claim and then
 * looks for notices. So at least one of them sees the other.
 */
final class DeletionNotice implements AutoCloseable {
  private static final String KIND = "deleting";

  /** After this long, the notice is taken to be that of a driver that was killed. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  private static final Duration PAUSE = Duration.ofMillis(100);

  private final Storage storage;
  private final Location file;

  DeletionNotice(TableContext table, Collection<SideName> names) {
    this.storage = table.storage();
    this.file = Leftovers.temporaryIn(table.sideFolder().ledgers(), KIND);
    storage.createCopy(file, Ledger.contentOf(names));
  }

  /** Returns once no upkeep is deleting any of the files, which the caller has claimed. */
  static void awaitAll(TableContext table, Collection<SideName> claimed) {
    if (claimed.isEmpty()) {
      return;
    }
    Storage storage = table.storage();
    Set<String> names = claimed.stream().map(SideName::toString).collect(toSet());
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    for (FileInfo entry : storage.list(table.sideFolder().ledgers())) {
      Location notice = entry.location();
      if (Leftovers.isTemporary(notice, KIND)
          && storage.readText(notice).orElse("").lines().anyMatch(names::contains)) {
        while (storage.exists(notice) && System.nanoTime() - deadline < 0) {
          pause();
        }
      }
    }
  }

  private static void pause() {
    try {
      Thread.sleep(PAUSE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The sync was interrupted");
    }
  }

  @Override
  public void close() {
    storage.delete(file);
  }
}
