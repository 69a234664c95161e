package org.apache.xtable.engine.storage.vended;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.jspecify.annotations.Nullable;

/**
 * The credentials that a catalog vends for one table, asked for again at half of their lifetime. So
 * an open stream or an executor's task, which cannot change them, has the other half. Thread-safe.
 */
public final class RenewedGrant {
  /** The longest time between two requests, when there is no expiry to go by. */
  private static final Duration WITHOUT_EXPIRY = Duration.ofMinutes(10);

  private static final Duration SHORTEST_WAIT = Duration.ofMillis(100);

  /** A file system has threads and connections, so few tables keep theirs between syncs. */
  private static final int MAX_IDLE = 32;

  /** Oldest first, and guarded by itself. */
  private static final Set<RenewedGrant> IDLE = new LinkedHashSet<>();

  private final Supplier<StorageGrant> vendor;
  private final Configuration job;
  private final Location folder;

  /** Streams that were opened before a renewal may still use these. */
  private final List<GrantedStores> replaced = new ArrayList<>();

  private @Nullable GrantedStores current;
  private @Nullable String problem;
  private Instant renewal = Instant.MIN;
  private int users;

  /** The vendor throws if the catalog fails or refuses. */
  public RenewedGrant(Supplier<StorageGrant> vendor, Configuration job, Location folder) {
    this.vendor = vendor;
    this.job = job;
    this.folder = folder;
  }

  /** Runs work that uses the file systems, none of which is closed meanwhile. */
  public <T> T during(Supplier<T> work) {
    addUsers(1);
    try {
      return work.get();
    } finally {
      addUsers(-1);
      closeIfIdle(/* all= */ false);
      markIdle().ifPresent(oldest -> oldest.closeIfIdle(/* all= */ true));
    }
  }

  private synchronized void addUsers(int count) {
    users += count;
  }

  private Optional<RenewedGrant> markIdle() {
    synchronized (IDLE) {
      IDLE.remove(this);
      IDLE.add(this);
      return Optional.of(IDLE.iterator().next())
          .filter(oldest -> IDLE.size() > MAX_IDLE && IDLE.remove(oldest));
    }
  }

  private synchronized void closeIfIdle(boolean all) {
    if (users == 0) {
      replaced.forEach(GrantedStores::close);
      replaced.clear();
      if (all && current != null) {
        current.close();
      }
    }
  }

  /** Empty if the catalog vends nothing that can read the table's folder. */
  public synchronized Optional<GrantedStores> stores() {
    Instant now = Instant.now();
    if (now.isAfter(renewal)) {
      renew(now);
      Duration left = current == null ? null : lifetimeLeft(current.grant(), now).orElse(null);
      Duration wait = left == null ? WITHOUT_EXPIRY : left.dividedBy(2);
      renewal = Instant.now().plus(wait.compareTo(SHORTEST_WAIT) < 0 ? SHORTEST_WAIT : wait);
    }
    return Optional.ofNullable(current);
  }

  private static Optional<Duration> lifetimeLeft(StorageGrant grant, Instant now) {
    return grant.expiry().map(expiry -> Duration.between(now, expiry));
  }

  /** If the catalog fails, the credentials that it gave last serve until they expire. */
  private void renew(Instant now) {
    try {
      StorageGrant grant = vendor.get();
      problem = null;
      if (current == null || !current.grant().equals(grant)) {
        replaceWith(grant.options().isEmpty() ? null : tried(grant));
      }
    } catch (RuntimeException | LinkageError e) {
      problem = e instanceof IllegalStateException ? e.getMessage() : Causes.describe(e);
      if (current != null
          && lifetimeLeft(current.grant(), now).filter(Duration::isNegative).isPresent()) {
        replaceWith(null);
      }
    }
  }

  /** The job may lack the connector, or reach the store only by a way of its own. */
  private @Nullable GrantedStores tried(StorageGrant grant) {
    GrantedStores stores = new GrantedStores(grant, job);
    // The folder's own name lies outside of what a policy for its files covers.
    Location probe = folder.child("_xtable_probe");
    Path path = new Path(probe.toString());
    boolean serves = false;
    try {
      FileSystem fileSystem = stores.fileSystem(path).orElse(null);
      if (fileSystem != null) {
        StorageException.call(
            "look up", probe, () -> StoreFailure.guard(() -> fileSystem.exists(path)));
        serves = true;
      }
      return serves ? stores : null;
    } finally {
      if (!serves) {
        stores.close();
      }
    }
  }

  private void replaceWith(@Nullable GrantedStores next) {
    if (current != null) {
      replaced.add(current);
    }
    current = next;
  }

  /** Why the last request brought no credentials that work, if it failed. It holds no secret. */
  public synchronized Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** Has the next use ask again, since the credentials may have been revoked or rights granted. */
  public synchronized void doubt() {
    renewal = Instant.MIN;
  }
}
