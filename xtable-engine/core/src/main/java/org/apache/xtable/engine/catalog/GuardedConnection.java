package org.apache.xtable.engine.catalog;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.memory.TooLargeException;
import org.apache.xtable.engine.storage.vended.StorageGrant;
import org.jspecify.annotations.Nullable;

/** Calls one catalog, with a timeout, and with errors that hold no secret. */
public final class GuardedConnection implements CatalogConnection {
  private static final int MAX_CAUSES = 5;
  private static final int MAX_CLIENTS = 8;

  private final CatalogSpec spec;
  private final Function<CatalogSpec, Catalog> clients;
  private final Deque<Catalog> idle = new ConcurrentLinkedDeque<>();
  private final Semaphore turns = new Semaphore(MAX_CLIENTS);
  private volatile @Nullable String timeout;
  private volatile @Nullable String signIn;

  public GuardedConnection(CatalogSpec spec, Function<CatalogSpec, Catalog> clients) {
    this.spec = spec;
    this.clients = clients;
  }

  @Override
  public Optional<String> check() {
    try {
      return lookUp(
          (catalog, call) -> {
            signIn = catalog.check();
            return Optional.empty();
          });
    } catch (IllegalStateException problem) {
      return Optional.ofNullable(problem.getMessage());
    }
  }

  @Override
  public Optional<String> signIn() {
    return Optional.ofNullable(signIn);
  }

  @Override
  public List<String> listNamespaces(List<String> parent, int depth) {
    return list((catalog, pages) -> catalog.listNamespaces(parent, depth, pages));
  }

  @Override
  public List<String> listTables(List<String> namespace, boolean onlyIceberg) {
    return list((catalog, pages) -> catalog.listTables(namespace, onlyIceberg, pages));
  }

  /** Each page starts the timeout anew. */
  private List<String> list(BiConsumer<Catalog, Consumer<List<String>>> listing) {
    return lookUp(
        (catalog, call) -> {
          List<String> names = new ArrayList<>();
          listing.accept(
              catalog,
              page -> {
                call.restartClock();
                names.addAll(page);
              });
          return names;
        });
  }

  @Override
  public Optional<CatalogTable> findTable(List<String> namespace, String table) {
    return lookUp((catalog, call) -> catalog.findTable(namespace, table));
  }

  @Override
  public Map<List<String>, String> listPartitions(List<String> namespace, String table) {
    return lookUp(
        (catalog, call) -> {
          Map<List<String>, String> locations = new LinkedHashMap<>();
          catalog.listPartitions(
              namespace,
              table,
              page -> {
                call.restartClock();
                locations.putAll(page);
              });
          return locations;
        });
  }

  @Override
  public RatifiedCommits ratifiedCommits(List<String> namespace, String table) {
    return lookUp((catalog, call) -> catalog.ratifiedCommits(namespace, table));
  }

  /** Asks for credentials to a source's files, and throws as the other questions do. */
  public StorageGrant vend(List<String> namespace, String table) {
    return lookUp((catalog, call) -> catalog.vend(namespace, table));
  }

  void forgetTimeout() {
    timeout = null;
  }

  /** Like {@link #call}, but fails at once after a timeout, so that a sync waits for only one. */
  <T> T callUnlessTimedOut(BiFunction<Catalog, TimedCall, T> work) {
    String earlier = timeout;
    if (earlier != null) {
      throw new IllegalStateException(earlier);
    }
    return call(work, /* onlyReads= */ false);
  }

  private <T> T lookUp(BiFunction<Catalog, TimedCall, T> work) {
    return call(work, /* onlyReads= */ true);
  }

  /** Throws {@link IllegalStateException}, with no cause, as a stack trace could show a secret. */
  private <T> T call(BiFunction<Catalog, TimedCall, T> work, boolean onlyReads) {
    turns.acquireUninterruptibly();
    Catalog client = idle.poll();
    TimedCall call = new TimedCall(spec);
    try {
      Catalog used = client != null ? client : call.run(() -> clients.apply(spec));
      client = used;
      T result = call.run(() -> work.apply(used, call));
      idle.push(used);
      return result;
    } catch (RuntimeException problem) {
      // After a timeout, the abandoned thread may still use the client.
      if (client != null && onlyReads && !call.wasAbandoned()) {
        idle.push(client);
      }
      String message = "Catalog " + spec + ": " + describe(problem);
      timeout = call.wasAbandoned() ? message : null;
      throw problem instanceof CatalogException && ((CatalogException) problem).isLasting()
          ? new LastingFailure(message)
          : new IllegalStateException(message);
    } finally {
      turns.release();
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

  /** The catalog will answer the same until the job's settings change. */
  static final class LastingFailure extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    LastingFailure(String message) {
      super(message);
    }
  }
}
