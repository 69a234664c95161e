package org.apache.xtable.engine.catalog;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.memory.TooLargeException;
import org.jspecify.annotations.Nullable;

/** Calls one catalog, with a timeout, and with errors that hold no secret. */
public final class GuardedConnection implements CatalogConnection {
  private static final int MAX_CAUSES = 5;

  private final CatalogSpec spec;
  private final Function<CatalogSpec, Catalog> clients;
  private @Nullable Catalog client;
  private @Nullable String timeout;

  public GuardedConnection(CatalogSpec spec, Function<CatalogSpec, Catalog> clients) {
    this.spec = spec;
    this.clients = clients;
  }

  @Override
  public Optional<String> check() {
    try {
      return call(
          (catalog, call) -> {
            catalog.check();
            return Optional.empty();
          });
    } catch (IllegalStateException problem) {
      return Optional.ofNullable(problem.getMessage());
    }
  }

  @Override
  public Optional<CatalogTable> findTable(List<String> namespace, String table) {
    return call((catalog, call) -> catalog.findTable(namespace, table));
  }

  @Override
  public RatifiedCommits ratifiedCommits(List<String> namespace, String table) {
    return call((catalog, call) -> catalog.ratifiedCommits(namespace, table));
  }

  synchronized void forgetTimeout() {
    timeout = null;
  }

  /** Like {@link #call}, but fails at once after a timeout, so that a sync waits for only one. */
  synchronized <T> T callUnlessTimedOut(BiFunction<Catalog, TimedCall, T> work) {
    if (timeout != null) {
      throw new IllegalStateException(timeout);
    }
    return call(work);
  }

  /** Throws {@link IllegalStateException}, with no cause, as a stack trace could show a secret. */
  private synchronized <T> T call(BiFunction<Catalog, TimedCall, T> work) {
    Catalog kept = client;
    // The client is kept only on success. After a timeout, the abandoned thread may still use it.
    client = null;
    TimedCall call = new TimedCall(spec);

    try {
      Catalog used = kept != null ? kept : call.run(() -> clients.apply(spec));
      T result = call.run(() -> work.apply(used, call));
      client = used;
      return result;
    } catch (RuntimeException problem) {
      String message = "Catalog " + spec + ": " + describe(problem);
      timeout = call.wasAbandoned() ? message : null;
      throw new IllegalStateException(message);
    }
  }

  private String describe(RuntimeException problem) {
    if (problem instanceof CatalogException || problem instanceof TooLargeException) {
      return Secrets.hide(spec, String.valueOf(problem.getMessage()));
    }
    return Causes.chain(problem).stream()
            .limit(MAX_CAUSES)
            .filter(cause -> !String.valueOf(cause.getCause()).equals(cause.getMessage()))
            .map(cause -> Secrets.hide(spec, cause.toString()).lines().findFirst().orElse(""))
            .distinct()
            .collect(joining(", caused by "))
        + ". Check that the catalog is up, and its address, credentials and permissions.";
  }
}
