package org.apache.xtable.spark.trigger;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.JobSettings;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.SourceTable;
import org.apache.xtable.spark.sync.SyncLog;
import org.apache.xtable.spark.sync.TableResolver;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableLocation;
import org.apache.xtable.spark.table.TableName;
import org.apache.xtable.spark.table.WrittenPartitions;

/**
 * Schedules a sync for a table that may have changed. The caller's thread does no I/O: a worker
 * first looks the table up, and the answer is cached for a while.
 */
final class SyncDispatcher {
  /** How soon a change that another process makes to a table's definition is noticed. */
  private static final long LOOKUP_LIFE = TimeUnit.MINUTES.toNanos(1);

  private static final int REMEMBERED_TABLES = 10_000;

  private final Scheduler scheduler;
  private final Mirrors mirrors;
  private final RunningWrites writes;
  private final SyncLog log;
  private final PublicationRetries retries;
  private final RecentMap<TableAddress, Lookup<SourceTable>> tables =
      new RecentMap<>(REMEMBERED_TABLES);
  private final RecentMap<TableName, Lookup<CatalogEntry>> declaredNames =
      new RecentMap<>(REMEMBERED_TABLES);
  private final RecentMap<TableAddress, JobSession> mirrored = new RecentMap<>(REMEMBERED_TABLES);

  /** What was written under an address that is being looked up. */
  private final Map<TableAddress, WrittenPartitions> awaitingLookup = new ConcurrentHashMap<>();

  /** What was written to a table since its last sync began. */
  private final Map<TableLocation, WrittenPartitions> awaitingSync = new ConcurrentHashMap<>();

  /** The tables whose sync was due, but was left to the end of a running write. */
  private final Set<TableLocation> overdue = ConcurrentHashMap.newKeySet();

  SyncDispatcher(Scheduler scheduler, Mirrors mirrors, RunningWrites writes, SyncLog log) {
    this.writes = writes;
    this.scheduler = scheduler;
    this.mirrors = mirrors;
    this.log = log;
    this.retries = new PublicationRetries(scheduler);
  }

  /** Reads a session's settings, and reports the mistakes in them that are new. */
  JobSettings settingsOf(JobSession session) {
    JobSettings settings = session.settings();
    settings.problems().forEach(log::problem);
    return settings;
  }

  void mayHaveChanged(TableAddress address, JobSession session) {
    mayHaveChanged(address, WrittenPartitions.ALL, session);
  }

  void mayHaveChanged(TableAddress address, WrittenPartitions written, JobSession session) {
    JobSettings settings = settingsOf(session);
    if (!settings.get(Settings.ENABLED)) {
      return;
    }
    Optional<Lookup<SourceTable>> known =
        tables.get(address).filter(lookup -> lookup.serves(settings));
    if (known.isPresent()) {
      known
          .get()
          .found
          .ifPresent(table -> scheduleSync(address, table.in(session), written, settings));
    } else {
      awaitingLookup.merge(address, written, WrittenPartitions::and);
      Scheduler.Work lookUp =
          () -> new FailureBarrier(log).run("look up " + address, () -> lookUp(address, session));
      scheduler.submit(
          lookupKey(address), address.toString(), lookUp, Duration.ZERO, Duration.ZERO);
    }
  }

  /** Waits for these tables' lookups and syncs, until a deadline in {@link System#nanoTime}. */
  void await(Collection<TableAddress> addresses, long deadline) throws InterruptedException {
    for (TableAddress address : addresses) {
      scheduler.await(lookupKey(address), deadline);
      Optional<SourceTable> table = tables.get(address).flatMap(lookup -> lookup.found);
      if (table.isPresent()) {
        scheduler.await(table.get().location().identity(), deadline);
      }
    }
  }

  /** Gives the entries that could not be published one last try. */
  void retryPublications() {
    retries.flush();
  }

  /** To be called when a table was created, altered or renamed. */
  void forgetLookups() {
    tables.clear();
    declaredNames.clear();
  }

  /** Schedules a sync of every table that was found to be mirrored. */
  void syncAllAgain() {
    mirrored.snapshot().forEach(this::mayHaveChanged);
  }

  private static String lookupKey(TableAddress address) {
    return "lookup " + address + " " + address.path().orElse("") + " " + address.isPlainFiles();
  }

  private void lookUp(TableAddress address, JobSession session) {
    JobSettings settings = session.settings();
    Optional<SourceTable> table = Optional.empty();
    try {
      table =
          new TableResolver(session, mirrors, name -> declaredEntry(name, session, settings))
              .written(address);
    } catch (InvalidSettingException e) {
      log.problem(address + " is not mirrored. " + e.getMessage());
    }
    tables.put(address, new Lookup<>(table, settings));
    WrittenPartitions written = take(awaitingLookup, address);
    if (table.isPresent()) {
      scheduleSync(address, table.get(), written, settings);
    } else {
      mirrored.remove(address);
    }
  }

  private Optional<CatalogEntry> declaredEntry(
      TableName name, JobSession session, JobSettings settings) {
    Lookup<CatalogEntry> lookup =
        declaredNames
            .get(name)
            // A missing table is not cached, because Hudi's Hive sync creates entries with no
            // event.
            .filter(known -> known.found.isPresent() && known.serves(settings))
            .orElseGet(() -> new Lookup<>(session.findTable(name), settings));
    declaredNames.put(name, lookup);
    return lookup.found;
  }

  private static <K> WrittenPartitions take(Map<K, WrittenPartitions> waiting, K key) {
    return Optional.ofNullable(waiting.remove(key)).orElse(WrittenPartitions.NONE);
  }

  private void scheduleSync(
      TableAddress address, SourceTable table, WrittenPartitions written, JobSettings settings) {
    mirrored.put(address, table.session());
    awaitingSync.merge(
        table.location(), table.partitionsBehind(address, written), WrittenPartitions::and);
    boolean async = settings.get(Settings.ASYNC) && !overdue.remove(table.location());
    scheduler.submit(
        table.location().identity(),
        table.toString(),
        () -> sync(address, table),
        async ? settings.get(Settings.DEBOUNCE) : Duration.ZERO,
        async ? settings.get(Settings.MAX_DELAY) : Duration.ZERO);
  }

  private boolean sync(TableAddress address, SourceTable table) {
    if (table.isParquet() && writes.isHalfWritten(table)) {
      overdue.add(table.location());
      return true;
    }
    WrittenPartitions written = take(awaitingSync, table.location());
    SyncRequest request = requestFor(table.session()).automatic();
    if (table.isParquet()) {
      request = request.withWrittenPartitions(written.and(writes.finishedIn(table)).names());
    }
    long start = System.nanoTime();
    List<SyncResult> results = mirrors.sync(table, request);
    boolean isFollowed =
        table.isParquet()
            && (awaitingSync.containsKey(table.location()) || writes.hasUnreported(table));
    log.record(table, isFollowed ? withoutWaits(results) : results);
    FailureBarrier.Action again = () -> mayHaveChanged(address, table.session());
    retries.after(
        table.location().identity(),
        results,
        Duration.ofNanos(System.nanoTime() - start),
        () -> new FailureBarrier(log).run("publish " + table + " again", again));
    Set<SyncStatus> statuses = results.stream().map(SyncResult::status).collect(toSet());
    if (statuses.contains(SyncStatus.NO_SOURCE)) {
      mirrored.remove(address);
    } else {
      mirrored.put(address, table.session());
    }
    if (statuses.contains(SyncStatus.FAILED)) {
      awaitingSync.put(table.location(), WrittenPartitions.ALL);
      return false;
    }
    return true;
  }

  /** A mirror that waits for the job's own next write is no problem, as another sync follows. */
  private static List<SyncResult> withoutWaits(List<SyncResult> results) {
    return results.stream()
        .filter(result -> !result.code().equals(Optional.of("PARQUET_WRITE_IN_PROGRESS")))
        .filter(result -> result.status() != SyncStatus.UP_TO_DATE || !result.problem().isPresent())
        .collect(toList());
  }

  /** An automatic sync takes the job's executors only to read rows, never for metadata. */
  private static SyncRequest requestFor(JobSession session) {
    int ownLimit = session.settings().get(Settings.DRIVER_FOOTERS);
    return session
        .cluster()
        .map(cluster -> SyncRequest.INCREMENTAL.withClusterForKeys(cluster, ownLimit))
        .orElse(SyncRequest.INCREMENTAL);
  }

  /** What a lookup found, and under which settings. */
  private static final class Lookup<T> {
    private final Optional<T> found;
    private final JobSettings settings;
    private final long madeAt = System.nanoTime();

    Lookup(Optional<T> found, JobSettings settings) {
      this.found = found;
      this.settings = settings;
    }

    boolean serves(JobSettings current) {
      return settings.equals(current) && System.nanoTime() - madeAt < LOOKUP_LIFE;
    }
  }
}
