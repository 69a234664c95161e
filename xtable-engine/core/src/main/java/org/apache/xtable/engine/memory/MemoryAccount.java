package org.apache.xtable.engine.memory;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.hold.Holds;
import org.jspecify.annotations.Nullable;

/**
 * One table's part of the heap budget that all syncs of a driver share, in bytes. Thread-safe.
 *
 * <p>Memory that a sync cannot do without is <em>kept</em>: if it does not fit, the mirror is held.
 * Memory that only saves time is <em>lent</em> from what is left, so buffers shrink when little is.
 * The {@linkplain org.apache.xtable.engine.memory collections that spill} use only lent memory.
 * Each amount is booked under a purpose, which is any object, and replaces that purpose's last
 * amount. It stays booked until it is released or the sync ends.
 */
public final class MemoryAccount {
  /** A path of ordinary length, with its entry in a hash map. */
  public static final long BYTES_PER_FILE = 400;

  /** An eighth of the budget is for small syncs, so that they never wait for a large one. */
  private static final int SMALL_SYNCS_PART = 8;

  /** A buffer gets a quarter of what is left, so that the next buffer finds room too. */
  private static final int BUFFER_PART = 4;

  private static final long TOO_SMALL_TO_BOOK = 256 * 1024;

  /** Any driver can spare this for a moment, however small its budget is set. */
  private static final long NEVER_REFUSED = 16 << 20;

  private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);

  /** Static, as a driver has one heap for all its sessions. Also the lock of every account. */
  private static final Ledger DRIVER = new Ledger();

  /** The files of collections that spilled, which are closed when the sync ends. */
  final Set<TemporaryFile> temporaryFiles = ConcurrentHashMap.newKeySet();

  private final Map<Object, Long> keptByPurpose = new HashMap<>();
  private final Map<Object, Long> lentByPurpose = new HashMap<>();
  private Ledger ledger = new Ledger();
  private long kept;
  private final AtomicReference<@Nullable SpillMap<byte[]>> shelf = new AtomicReference<>();
  private volatile long limit = Long.MAX_VALUE;

  /** Closing it gives back all that the account has booked in the driver's budget. */
  public interface Membership extends AutoCloseable {
    @Override
    void close();
  }

  /** Releases everything, and sets the budget, which is that of all syncs together. */
  public void reset(long budget) {
    closeTemporaryFiles();
    synchronized (DRIVER) {
      moveTo(ledger);
      limit = budget;
    }
  }

  /** Counts this account together with those of the driver's other syncs. */
  public Membership joinDriver() {
    moveTo(DRIVER);
    return () -> {
      closeTemporaryFiles();
      moveTo(new Ledger());
    };
  }

  /** Bytes that any part of the sync may need again. It is emptied when the sync ends. */
  public SpillMap<byte[]> shelf() {
    return requireNonNull(
        shelf.updateAndGet(open -> open == null ? new SpillMap<>(this, Codec.BYTES) : open));
  }

  private void closeTemporaryFiles() {
    Optional.ofNullable(shelf.getAndSet(null)).ifPresent(SpillMap::close);
    temporaryFiles.forEach(TemporaryFile::close);
  }

  private void moveTo(Ledger next) {
    synchronized (DRIVER) {
      lentByPurpose.values().forEach(bytes -> ledger.lent -= bytes);
      lentByPurpose.clear();
      releaseKept();
      ledger = next;
    }
  }

  /** The most that this table's sync may keep. */
  private long mostKept() {
    return limit - limit / SMALL_SYNCS_PART;
  }

  /** The budget for buffers. It is at most half of the heap, even for a sync with no limit. */
  private long mostLent() {
    return Math.min(limit, Runtime.getRuntime().maxMemory() / 2);
  }

  /**
   * Books memory that the sync needs. Only one sync at a time may be large, and the others wait
   * here for it to end, so that no table is held for the sake of another.
   *
   * @throws TooLargeException if this table's sync does not fit by itself
   */
  public void keep(Object purpose, long bytes) {
    synchronized (DRIVER) {
      await(() -> tryKeep(purpose, bytes));
    }
  }

  private boolean tryKeep(Object purpose, long bytes) {
    long growth = bytes - keptByPurpose.getOrDefault(purpose, 0L);
    if (kept + growth > mostKept()) {
      // The work ends here, and the sync may try another way.
      release(purpose);
      throw tooLarge(bytes <= mostKept());
    }
    if (growth > 0 && ledger.large != this) {
      long ofSmallSyncs = ledger.kept - (ledger.large == null ? 0 : ledger.large.kept);
      if (ofSmallSyncs + growth > limit / SMALL_SYNCS_PART) {
        if (ledger.large != null) {
          return false;
        }
        ledger.large = this;
      }
    }
    keptByPurpose.put(purpose, bytes);
    kept += growth;
    ledger.kept += growth;
    return true;
  }

  /** Throws unless the sync could keep this much, were it to keep nothing else. */
  private void requireRoomFor(long bytes) {
    if (bytes > mostKept()) {
      throw tooLarge(false);
    }
  }

  /** Like {@link #keep}, for memory that is measured in files. */
  public void keepFiles(Object purpose, long files) {
    keep(purpose, files * BYTES_PER_FILE);
  }

  /** Books files that only save time, if all fit now. They may take all that is left. */
  public boolean tryKeepFiles(Object purpose, long files) {
    long bytes = Math.max(files, 0) * BYTES_PER_FILE;
    synchronized (DRIVER) {
      boolean fits = bytes <= spareBeside(purpose);
      if (fits) {
        bookLent(purpose, bytes);
      }
      return fits;
    }
  }

  /** Whether the files would fit in the whole budget. The answer does not depend on other syncs. */
  public boolean hasRoomForFiles(long files) {
    return files <= mostLent() / BYTES_PER_FILE;
  }

  /** Throws unless the sync could keep this many files. It books nothing. */
  public void requireRoomForFiles(long files) {
    requireRoomFor(files * BYTES_PER_FILE);
  }

  /** Books as much of the wanted room for a buffer as can be spared, and returns how much. */
  public long lend(Object purpose, long wanted) {
    synchronized (DRIVER) {
      long granted = Math.min(wanted, spareBeside(purpose) / BUFFER_PART);
      bookLent(purpose, granted);
      return granted;
    }
  }

  /** Whether a buffer may grow to this size. */
  public boolean mayBuffer(Object purpose, long bytes) {
    return lend(purpose, bytes) == bytes;
  }

  /**
   * Runs brief work that many threads do at once. Waits until its memory can be spared, or no other
   * such work runs. The work must not call this method again, which could deadlock.
   */
  public <T> T whileUsing(long bytes, Supplier<T> work) {
    if (bytes <= TOO_SMALL_TO_BOOK) {
      return work.get();
    }
    if (!mayUse(bytes)) {
      throw tooLarge(false);
    }
    Ledger booked;
    synchronized (DRIVER) {
      await(() -> ledger.inUse == 0 || bytes <= spareBeside(this) / 2);
      booked = ledger;
      booked.inUse += bytes;
    }
    try {
      return work.get();
    } finally {
      synchronized (DRIVER) {
        booked.inUse -= bytes;
        DRIVER.notifyAll();
      }
    }
  }

  /** Whether {@link #whileUsing} would ever run work of this size. */
  public boolean mayUse(long bytes) {
    return bytes <= Math.max(NEVER_REFUSED, mostKept());
  }

  public void release(Object purpose) {
    synchronized (DRIVER) {
      bookLent(purpose, 0);
      Long bytes = keptByPurpose.remove(purpose);
      if (bytes != null) {
        kept -= bytes;
        ledger.kept -= bytes;
        if (ledger.large == this && ledger.kept <= limit / SMALL_SYNCS_PART) {
          ledger.large = null;
        }
        DRIVER.notifyAll();
      }
    }
  }

  /** Releases all kept memory. No work that kept any may still be running. */
  public void releaseKept() {
    synchronized (DRIVER) {
      keptByPurpose.clear();
      ledger.kept -= kept;
      kept = 0;
      if (ledger.large == this) {
        ledger.large = null;
      }
      DRIVER.notifyAll();
    }
  }

  private long spareBeside(Object purpose) {
    long lentToOthers = ledger.lent - lentByPurpose.getOrDefault(purpose, 0L);
    return Math.max(0, mostLent() - ledger.kept - ledger.inUse - lentToOthers);
  }

  private void bookLent(Object purpose, long bytes) {
    Long before = bytes == 0 ? lentByPurpose.remove(purpose) : lentByPurpose.put(purpose, bytes);
    ledger.lent += bytes - (before == null ? 0 : before);
  }

  private static void await(BooleanSupplier hasRoom) {
    if (hasRoom.getAsBoolean()) {
      return;
    }
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    try {
      do {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          throw new CannotSyncException(
              "Another table's sync has had the memory that this one needs for "
                  + LONGEST_WAIT.toMinutes()
                  + " minutes.");
        }
        TimeUnit.NANOSECONDS.timedWait(DRIVER, left);
      } while (!hasRoom.getAsBoolean());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The sync was interrupted");
    }
  }

  public TooLargeException tooLarge(boolean mayFitAlone) {
    return new TooLargeException(Holds.TOO_LARGE.held(mostKept() >> 20), mayFitAlone);
  }

  /** The sums over the accounts that share a budget. */
  private static final class Ledger {
    private long kept;
    private long lent;
    private long inUse;
    private @Nullable MemoryAccount large;
  }
}
