package org.apache.xtable.engine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.CatalogSpec.SourceEntry;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Finding.Severity;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.catalog.CatalogLocations;
import org.apache.xtable.engine.catalog.GuardedConnection;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.CallingUser;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.vended.GrantedStores;
import org.apache.xtable.engine.storage.vended.RenewedGrant;
import org.apache.xtable.engine.storage.vended.StorageGrant;
import org.apache.xtable.engine.storage.vended.VendedConfiguration;

/** What a catalog vends for one table, and what that is good for. The table's handles share it. */
final class TableCredentials {
  private static final String CHECK = "credentials";

  /** Soft, because the heap belongs to the job. Caffeine's own pool is gone during shutdown. */
  private static final Cache<List<?>, TableCredentials> KNOWN =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(1000).softValues().build();

  private static final RecentMap<List<?>, GuardedConnection> CONNECTIONS = new RecentMap<>(16);

  private final SourceEntry entry;
  private final Configuration job;
  private final String user = CallingUser.name();
  private final Location folder;
  private final Location mirrors;
  private final RenewedGrant grant;
  private volatile boolean prefersOwn;

  private TableCredentials(SourceEntry entry, TableSpec spec, Configuration job) {
    this.entry = entry;
    this.job = job;
    this.folder = new Location(new Path(spec.basePath()).toString());
    this.mirrors =
        spec.dataPath().map(path -> new Location(new Path(path).toString())).orElse(folder);
    this.grant = new RenewedGrant(this::fetch, job, folder);
  }

  static boolean mayBeVendedFor(TableSpec spec) {
    return spec.basePath().matches("(s3[an]?|abfss?|gs)://.*");
  }

  /**
   * Users are kept apart, as a token provider may sign in as the caller, and their rights differ.
   */
  static TableCredentials of(SourceEntry entry, TableSpec spec, Configuration job) {
    return KNOWN
        .asMap()
        .computeIfAbsent(
            List.of(
                entry, spec.basePath(), spec.dataPath(), job.getClassLoader(), CallingUser.name()),
            key -> new TableCredentials(entry, spec, job));
  }

  /** All tables of a catalog share its clients, so that each signs in once. */
  private static synchronized GuardedConnection connect(
      CatalogSpec catalog, Configuration job, String user) {
    List<?> key = List.of(catalog, job.getClassLoader(), user);
    GuardedConnection connection =
        CONNECTIONS
            .get(key)
            .orElseGet(() -> new GuardedConnection(catalog, new Catalogs(job)::client));
    CONNECTIONS.put(key, connection);
    return connection;
  }

  /** Starts afresh after a failure: the job's settings or its rights may be mended meanwhile. */
  void forget() {
    prefersOwn = false;
    grant.doubt();
    KNOWN.asMap().values().remove(this);
  }

  private StorageGrant fetch() {
    StorageGrant given = connect(entry.catalog(), job, user).vend(entry.namespace(), entry.table());
    if (!given.options().isEmpty() && !CatalogLocations.isSame(given.location(), folder)) {
      throw new IllegalStateException(
          "The catalog's table is at " + given.location() + ", and not at " + folder + ".");
    }
    // Credentials that name no folder are meant for the table's, and not for one that we chose.
    boolean isCovered =
        mirrors.equals(folder)
            || CatalogLocations.isInside(mirrors.toString(), folder)
            || given.namesFolderAround(mirrors.toString());
    return isCovered || given.options().isEmpty() ? given : given.except(mirrors.toString());
  }

  RenewedGrant grant() {
    return grant;
  }

  /** Whether the job's own credentials have served where the vended ones failed. */
  boolean prefersOwn() {
    return prefersOwn;
  }

  void preferOwn(boolean value) {
    prefersOwn = value;
  }

  /** Prefers the job's own from now on if only those can write, and says whether that is new. */
  boolean turnToOwn() {
    Optional<GrantedStores> stores = grant.stores().filter(this::covers);
    if (prefersOwn || stores.isEmpty() || writeFailure(stores).isEmpty()) {
      return false;
    }
    prefersOwn = writeFailure(Optional.empty()).isEmpty();
    return prefersOwn;
  }

  /** Whole sentences on the credentials of a sync that failed on storage. */
  String explainFailure(boolean mayProbe) {
    Optional<GrantedStores> stores = grant.stores();
    if (stores.isEmpty()) {
      return withoutGrant();
    }
    return mayProbe && covers(stores.get()) && writeFailure(stores).isPresent()
        ? cannotWrite(stores.get().grant())
        : "It used " + vended() + (covers(stores.get()) ? "." : ownForMirrors());
  }

  /** Asks the catalog anew, and tries a write. */
  Finding examine() {
    grant.doubt();
    prefersOwn = false;
    Optional<GrantedStores> stores = grant.stores();
    if (stores.isEmpty()) {
      boolean isHarmless = grant.problem().isEmpty() || writeFailure(stores).isEmpty();
      return Finding.of(CHECK, isHarmless ? Severity.OK : Severity.ERROR, withoutGrant());
    }
    StorageGrant given = stores.get().grant();
    Optional<String> failure = covers(stores.get()) ? writeFailure(stores) : Optional.empty();
    if (failure.isEmpty()) {
      String lifetime =
          given
              .expiry()
              .map(
                  end -> " They last " + Duration.between(Instant.now(), end).toMinutes() + " min.")
              .orElse("");
      String end = covers(stores.get()) ? "." : ownForMirrors();
      return Finding.of(CHECK, Severity.OK, "Syncs use " + vended() + end + lifetime);
    }
    prefersOwn = writeFailure(Optional.empty()).isEmpty();
    return prefersOwn
        ? ownServeBecause("cannot write")
        : Finding.of(CHECK, Severity.ERROR, failure.get() + " " + cannotWrite(given));
  }

  /** Takes what the vended credentials cannot do. */
  Finding ownServeBecause(String lack) {
    return Finding.of(
        CHECK, Severity.OK, "Syncs use the job's own, as " + vended() + " " + lack + ".");
  }

  private boolean covers(GrantedStores stores) {
    return stores.covers(mirrors);
  }

  /** Tries the mirrors' folder with vended credentials, or else with the job's own. */
  private Optional<String> writeFailure(Optional<GrantedStores> stores) {
    // Every format's readers and cleaners pass over a name that starts with an underscore.
    Location probe = mirrors.child("_xtable_probe_" + UUID.randomUUID());
    try {
      Storage storage = new Storage(new VendedConfiguration(job, () -> stores), folder.toString());
      storage.createCopy(probe, Content.of("probe"));
      storage.delete(probe);
      return Optional.empty();
    } catch (RuntimeException problem) {
      return Optional.of(Causes.describe(problem));
    }
  }

  private String vended() {
    return "the credentials that the catalog vends for " + entry;
  }

  private String ownForMirrors() {
    return ", and the job's own for " + mirrors + ".";
  }

  private String withoutGrant() {
    return "Syncs use the job's own credentials, as the catalog vends none for "
        + entry
        + grant.problem().map(problem -> " that work. " + problem).orElse(".");
  }

  private String cannotWrite(StorageGrant given) {
    return String.format(
        "Neither %s nor the job's own can write the mirror's folder %s.%s Let the job write the"
            + " table's data in the catalog, or set dataPath to a folder that it can write.",
        vended(), mirrors, given.isReadOnly() ? " The catalog lets the job only read." : "");
  }
}
