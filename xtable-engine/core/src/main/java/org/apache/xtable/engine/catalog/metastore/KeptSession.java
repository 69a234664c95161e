package org.apache.xtable.engine.catalog.metastore;

import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.xtable.engine.catalog.Timers;
import org.jspecify.annotations.Nullable;

/** Keeps a session open from one read to the next, so that a run of lookups signs in once. */
final class KeptSession {
  private static final Duration LONGEST_IDLE = Duration.ofSeconds(30);
  private static final ScheduledExecutorService CLOSER =
      Timers.named("xtable-catalog-idle", LONGEST_IDLE);

  private final Supplier<Metastore> sessions;
  private final AtomicReference<@Nullable Metastore> idle = new AtomicReference<>();
  private @Nullable ScheduledFuture<?> closing;

  KeptSession(Supplier<Metastore> sessions) {
    this.sessions = sessions;
  }

  /** Takes a request that is safe to repeat. It serves one caller at a time. */
  <T> T read(Function<Metastore, T> request) {
    Metastore kept = idle.getAndSet(null);
    if (kept == null) {
      return readIn(sessions.get(), request);
    }
    try {
      return readIn(kept, request);
    } catch (RuntimeException problem) {
      if (!kept.hasLostConnection(problem)) {
        throw problem;
      }
      return readIn(sessions.get(), request);
    }
  }

  private <T> T readIn(Metastore session, Function<Metastore, T> request) {
    boolean stays = session.mayStayOpen();
    try {
      return request.apply(session);
    } catch (RuntimeException problem) {
      stays &= !session.hasLostConnection(problem);
      throw problem;
    } finally {
      if (stays) {
        keep(session);
      } else {
        session.close();
      }
    }
  }

  private void keep(Metastore session) {
    if (closing != null) {
      closing.cancel(false);
    }
    idle.set(session);
    closing =
        CLOSER.schedule(
            () -> {
              if (idle.compareAndSet(session, null)) {
                session.close();
              }
            },
            LONGEST_IDLE.toSeconds(),
            TimeUnit.SECONDS);
  }
}
