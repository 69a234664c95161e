package org.apache.xtable.engine.catalog;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.catalog.CatalogException.hudiEntryNotAccepted;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.PublicationResult.Status;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;

/** Keeps the catalog entries of one table's mirrors. */
public final class Publisher {
  private static final int MAX_ATTEMPTS = 10;

  private final Function<CatalogSpec, Catalog> clients;
  private final Map<CatalogSpec, GuardedConnection> connections = new HashMap<>();

  public Publisher(Function<CatalogSpec, Catalog> clients) {
    this.clients = clients;
  }

  /** Lets a catalog that timed out in the last sync be called again. */
  public void startSync() {
    connections.values().forEach(GuardedConnection::forgetTimeout);
  }

  PublicationResult publish(
      TableContext table,
      Publication publication,
      Supplier<Optional<MirrorDescription>> mirror,
      Supplier<Optional<MirrorDescription>> mirrorAsRead,
      SyncMode mode) {
    Function<TimedCall, PublishAttempt> first =
        call ->
            new PublishAttempt(
                publication, table, mirror, mirrorAsRead, call, mode == SyncMode.FULL);
    try {
      Status status =
          connectionTo(publication.catalog())
              .callUnlessTimedOut((catalog, call) -> converge(catalog, first.apply(call)));
      return publication.endangersSourceUnasked()
          ? PublicationResult.lastingFailure(publication.toString(), danger(table, publication))
          : new PublicationResult(publication.toString(), status, null);
    } catch (IllegalStateException problem) {
      String text =
          String.format(
              "Table %s: the %s mirror was not published as %s. %s The next sync tries again.",
              table.spec().name(), publication.format(), publication, problem.getMessage());
      return problem instanceof GuardedConnection.LastingFailure
          ? PublicationResult.lastingFailure(publication.toString(), text)
          : new PublicationResult(publication.toString(), Status.FAILED, text);
    }
  }

  /**
   * Drops an entry if it is that of the mirror in a folder.
   *
   * @throws IllegalStateException with the cause and the remedy, if the catalog fails
   */
  boolean drop(Publication entry, Location root, Storage storage) {
    return connectionTo(entry.catalog())
        .callUnlessTimedOut((catalog, call) -> catalog.drop(entry, root, storage));
  }

  private GuardedConnection connectionTo(CatalogSpec catalog) {
    return connections.computeIfAbsent(catalog, spec -> new GuardedConnection(spec, clients));
  }

  /** A Hudi entry that was not accepted is still updated, or its readers would miss partitions. */
  private static String danger(TableContext table, Publication entry) {
    return String.format(
        "Table %s: the entry %s is kept current, but endangers the source. %s To be rid of the entry,"
            + " set publish.hudi to none, and run a plain DROP TABLE on it, which deletes no file.",
        table.spec().name(), entry, hudiEntryNotAccepted().getMessage());
  }

  /** Returns what is wrong with the table's entries in one catalog. Changes nothing. */
  public List<String> checkEntries(TableContext table, CatalogSpec catalog) {
    return table.spec().publications().stream()
        .filter(entry -> entry.catalog().equals(catalog))
        .flatMap(entry -> problemOf(table, entry).stream())
        .collect(toList());
  }

  private Optional<String> problemOf(TableContext table, Publication entry) {
    String cannot =
        String.format(
            "Table %s: the %s mirror cannot be published as %s. ",
            table.spec().name(), entry.format(), entry);
    try {
      boolean exists =
          connectionTo(entry.catalog())
              .callUnlessTimedOut(
                  (catalog, call) -> {
                    boolean found = catalog.hasEntry(entry, table);
                    catalog.requireRightToWrite(entry, table, found);
                    return found;
                  });
      String problem = exists ? danger(table, entry) : cannot + hudiEntryNotAccepted().getMessage();
      return entry.endangersSourceUnasked() ? Optional.of(problem) : Optional.empty();
    } catch (IllegalStateException problem) {
      return Optional.of(cannot + problem.getMessage());
    }
  }

  /**
   * Publishes until the entry is current. If the mirror moved during a write, it publishes again:
   * where writes are not conditional, ours may have replaced another driver's newer one.
   */
  private static Status converge(Catalog catalog, PublishAttempt first) {
    Status status = Status.UP_TO_DATE;
    for (int count = 0; count < MAX_ATTEMPTS; count++) {
      PublishAttempt attempt = count == 0 ? first : first.repeated();
      Catalog.Outcome outcome = catalog.publish(attempt);
      if (outcome == Catalog.Outcome.UNCHANGED) {
        return status;
      }
      if (outcome == Catalog.Outcome.WRITTEN) {
        status = Status.PUBLISHED;
        if (!attempt.isOvertaken()) {
          return status;
        }
      }
    }
    if (status == Status.PUBLISHED) {
      // The driver that keeps committing to the mirror will publish its newer versions.
      return status;
    }
    throw new CatalogException(
        "Something else changed the entry first, " + MAX_ATTEMPTS + " times in a row.",
        "Check what else writes to it, and that the name is not a view's.");
  }
}
