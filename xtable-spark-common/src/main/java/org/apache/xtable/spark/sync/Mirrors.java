package org.apache.xtable.spark.sync;

import static java.util.stream.Collectors.toList;

import java.lang.ref.SoftReference;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.api.Engine;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.spark.format.SparkFormat;
import org.apache.xtable.spark.interop.HadoopUser;
import org.apache.xtable.spark.loader.EngineLoader;
import org.apache.xtable.spark.monitor.SyncHistory;
import org.apache.xtable.spark.settings.CatalogSettings;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.JobSettings;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableLocation;
import org.apache.xtable.spark.table.WrittenPartitions;

/**
 * Calls the engine, for one caller per table at a time. It keeps the engine's handle on each table,
 * which remembers enough to make the next sync cheap.
 */
public final class Mirrors {
  /** The listener, SQL and the Java API share this, so that they never sync one table at once. */
  public static final Mirrors OF_THIS_JVM = new Mirrors(EngineLoader::engine);

  private static final int KEPT_HANDLES = 1000;
  private static final int MAX_PROPERTY_CHANGES = 3;

  private final Supplier<Engine> engine;
  private final TableLocks locks = new TableLocks();

  /** The references are soft, because a handle only saves time and the heap belongs to the job. */
  private final RecentMap<List<?>, SoftReference<Handle>> handles = new RecentMap<>(KEPT_HANDLES);

  private final SyncHistory history = new SyncHistory(Instant::now);

  public Mirrors(Supplier<Engine> engine) {
    this.engine = engine;
  }

  public void warmUp() {
    engine.get().warmUp();
  }

  /** Syncs a table on the calling thread. Whatever goes wrong is returned, not thrown. */
  public List<SyncResult> sync(SourceTable table, SyncRequest request) {
    Supplier<List<SyncResult>> sync =
        () -> request.dryRun() ? syncCurrentVersion(table, request) : syncAndRecord(table, request);
    return orFailed(table, () -> locks.withLock(table, sync));
  }

  private List<SyncResult> syncAndRecord(SourceTable table, SyncRequest request) {
    history.began(table.location().identity(), table.toString());
    List<SyncResult> results = orFailed(table, () -> syncCurrentVersion(table, request));
    history.ended(table.location().identity(), table.targets(), results);
    return results;
  }

  private static List<SyncResult> orFailed(SourceTable table, Supplier<List<SyncResult>> sync) {
    try {
      return sync.get();
    } catch (RuntimeException | Error e) {
      return forEachTarget(
          table,
          SyncStatus.FAILED,
          (target, result) -> result.problem(problemOf(table, target, e)).cause(e));
    }
  }

  public List<RemovalResult> remove(SourceTable table) {
    TableSpec spec =
        table.spec(new PublishSettings(table, table.session().hadoopConfiguration()).usable());
    List<RemovalResult> results =
        locks.withLock(table, () -> open(spec, table.session()).removeMirrors());
    results.stream()
        .filter(result -> result.status() != RemovalResult.Status.FAILED)
        .forEach(result -> history.forget(table.location().identity(), result.target()));
    return results;
  }

  /** Takes no lock, so that an inspection and a sync never wait for each other. */
  Inspector inspector(SourceTable table) {
    SyncRequest request = forTable(SyncRequest.INCREMENTAL, table);
    return open(table)
        .inspector(table.entry().map(entry -> asOf(entry, table, request)).orElse(request));
  }

  Optional<String> vendedCredentials(SourceTable table) {
    return open(table).vendedCredentials();
  }

  List<Finding> checkCatalogs(SourceTable table, CatalogChecks checks) {
    return checks.of(table, engine.get());
  }

  /** Takes no lock, because the job's write is waiting for the answer. */
  public boolean holdsMirror(
      TableFormat format, TableLocation folder, Configuration hadoop, ClassLoader job) {
    TableSpec table =
        TableSpec.builder(folder.lastPart(), folder.toString(), Collections.singleton(format))
            .build();
    return engine.get().open(table, hadoop, job).holdsMirror(format);
  }

  public SyncHistory history() {
    return history;
  }

  MirroredTable.Survey survey(SourceTable table) {
    return open(table).survey();
  }

  /** Starts no sync of some tables while a condition holds, and waits for their running syncs. */
  public void pause(Predicate<SourceTable> tables, BooleanSupplier asLongAs, Duration longestWait)
      throws InterruptedException {
    locks.pause(tables, asLongAs, longestWait);
  }

  public void releaseHandles() {
    handles.clear();
  }

  private List<SyncResult> syncCurrentVersion(SourceTable table, SyncRequest request) {
    CatalogEntry entry = table.entry().orElse(null);
    if (entry == null
        || !(table.isParquet() || table.formatIs(SparkFormat::isVersionedByCatalog))) {
      return syncWithHandle(table, request);
    }
    // The catalog is asked under the lock, as an older answer could move the mirrors back.
    Optional<CatalogEntry> current = table.session().findTable(entry.name());
    if (!current.isPresent() || !current.get().location().equals(entry.location())) {
      String problem = "The catalog no longer has " + table + " at " + table.location() + ".";
      return forEachTarget(
          table, SyncStatus.NO_SOURCE, (target, result) -> result.problem(problem));
    }
    return syncWithHandle(table, asOf(current.get(), table, request));
  }

  private static SyncRequest asOf(CatalogEntry entry, SourceTable table, SyncRequest request) {
    if (table.isParquet()) {
      return withDefinition(entry, request);
    }
    return entry.icebergMetadataFile().map(request::withIcebergMetadataFile).orElse(request);
  }

  private static SyncRequest withDefinition(CatalogEntry entry, SyncRequest request) {
    ParquetTable.Lookup lookup =
        entry
            .parquetTable()
            .orElseThrow(
                () ->
                    new InvalidSettingException(
                        "Its sourceFormat is PARQUET, but its catalog does not define it as a Parquet table of Spark or Hive. Correct the setting, or give the table's path to mirror its folder as it is."));
    SyncRequest defined = request.withParquetTable(lookup);
    if (!request.writtenPartitions().isPresent()) {
      return defined;
    }
    return defined.withWrittenPartitions(
        WrittenPartitions.of(request.writtenPartitions().get()).inTermsOf(lookup.table()).names());
  }

  private List<SyncResult> syncWithHandle(SourceTable asked, SyncRequest request) {
    // Callers with other settings keep their own handles, and so do not undo each other's.
    // So do other users, since a handle may keep a file system that is open as its user.
    List<?> key =
        Arrays.asList(
            HadoopUser.ofThisThread().information().getUserName(),
            asked.location(),
            asked.layers().withProperties(Collections.emptyMap(), "").values());
    Optional<Handle> kept = handles.get(key).map(SoftReference::get);
    // A handle is kept only after a success, so that a retry gets the job's latest credentials.
    handles.remove(key);
    boolean checksProperties =
        !asked.entry().isPresent() || asked.formatIs(SparkFormat::hasPropertiesInFolder);
    SourceTable table =
        checksProperties && kept.isPresent()
            ? asked.withProperties(kept.get().table.layers().properties())
            : asked;
    if (table.targets().isEmpty()) {
      // Only a sync can tell whether the properties that turned the table off still do.
      table = asked;
    }
    for (int attempt = 0; attempt < MAX_PROPERTY_CHANGES; attempt++) {
      if (table.targets().isEmpty()) {
        return Collections.emptyList();
      }
      Handle handle =
          kept.isPresent() && kept.get().serves(table)
              ? kept.get()
              : new Handle(table, engine.get());
      SyncRequest own = forTable(request, table);
      try {
        List<SyncResult> results =
            handle
                .mirrored
                .sync(checksProperties ? own.assuming(table.layers().properties()) : own)
                .stream()
                .map(handle.publications::addRefused)
                .collect(toList());
        // Under a wrong format a sync never sees the properties, and so would miss a correction.
        boolean doubtsFormat =
            !table.format().equals(asked.format())
                && !results.isEmpty()
                && results.stream().noneMatch(SyncLog::isCurrent);
        if (!doubtsFormat
            && results.stream().noneMatch(result -> result.status() == SyncStatus.FAILED)) {
          handles.put(key, new SoftReference<>(handle));
        }
        return results;
      } catch (MirroredTable.OtherProperties found) {
        table = asked.withProperties(found.properties());
      }
    }
    throw new IllegalStateException("The table's properties change faster than they can be read.");
  }

  /**
   * Adds the table's name in its catalog, the way to ask that, and how much the sync may take of
   * the driver.
   */
  private static SyncRequest forTable(SyncRequest request, SourceTable table) {
    SyncRequest named =
        table
            .entry()
            .map(CatalogEntry::name)
            .map(
                name ->
                    DirectCatalog.withCommitLookup(request, table.session(), name)
                        .withCatalogName(name.parts()))
            .orElse(request);
    JobSettings settings = table.session().settings();
    SyncRequest limited =
        named.withOwnSideBytes((long) settings.get(Settings.DRIVER_MEGABYTES) << 20);
    return table.session().sharesHeap()
        ? limited.withMemoryLimit(
            Runtime.getRuntime().maxMemory() / 100 * settings.get(Settings.HEAP_PERCENT))
        : limited;
  }

  private MirroredTable open(SourceTable table) {
    return open(table.spec(Collections.emptyList()), table.session());
  }

  private MirroredTable open(TableSpec table, JobSession session) {
    return engine.get().open(table, session.hadoopConfiguration(), session.classLoader());
  }

  private static String problemOf(SourceTable table, TableFormat target, Throwable failure) {
    if (failure instanceof InvalidSettingException) {
      return String.format(
          "Table %s: the %s mirror could not be synced. %s", table, target, failure.getMessage());
    }
    String remedy =
        failure instanceof OutOfMemoryError
            ? "Give the driver more memory, or sync this table with XTableSparkSync."
            : "The mirror stays at its last version until a later sync succeeds.";
    return String.format(
        "Table %s: the %s mirror could not be synced. The sync stopped on %s. %s",
        table, target, failure, remedy);
  }

  private static List<SyncResult> forEachTarget(
      SourceTable table,
      SyncStatus status,
      BiFunction<TableFormat, SyncResult.Builder, SyncResult.Builder> explain) {
    List<SyncResult> results = new ArrayList<>();
    for (TableFormat target : table.targets()) {
      SyncResult.Builder result = SyncResult.builder(target, status, table.location().toString());
      results.add(explain.apply(target, result).build());
    }
    return results;
  }

  /** The engine's handle on a table, and what it was opened with. */
  private static final class Handle {
    private final SourceTable table;
    private final ZoneId timeZone;
    private final CatalogSettings catalogs;
    private final PublishSettings publications;
    private final MirroredTable mirrored;

    Handle(SourceTable table, Engine engine) {
      Configuration hadoop = table.session().hadoopConfiguration();
      this.table = table;
      this.timeZone = table.session().timeZone();
      this.catalogs = table.session().settings().catalogs();
      this.publications = new PublishSettings(table, hadoop);
      this.mirrored =
          engine.open(table.spec(publications.usable()), hadoop, table.session().classLoader());
    }

    boolean serves(SourceTable other) {
      return table.hasSameSpec(other)
          && timeZone.equals(other.session().timeZone())
          && catalogs.equals(other.session().settings().catalogs());
    }
  }
}
