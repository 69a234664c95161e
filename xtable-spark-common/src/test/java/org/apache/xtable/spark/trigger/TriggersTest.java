package org.apache.xtable.spark.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.streaming.StreamingQueryListener.QueryProgressEvent;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.fake.CapturedLog;
import org.apache.xtable.spark.fake.Eventually;
import org.apache.xtable.spark.fake.FakeEngine;
import org.apache.xtable.spark.fake.FakeSession;
import org.apache.xtable.spark.settings.Parsers;
import org.apache.xtable.spark.sync.SyncLog;
import org.apache.xtable.spark.table.QueryTables;
import org.apache.xtable.spark.table.TableAddress;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TriggersTest {
  private final FakeEngine engine = new FakeEngine();
  private final CapturedLog log = new CapturedLog();
  private final FakeSession session =
      new FakeSession("tables=/w/*", "targets=ICEBERG", "sync.sweepInterval=1h");
  private Triggers triggers;

  @BeforeEach
  void start() {
    triggers = new Triggers(session, engine.mirrors, new SyncLog(), Duration.ofMillis(1));
  }

  private void restartWith(String... settings) {
    triggers.close();
    session.set(settings);
    start();
  }

  @AfterEach
  void stop() {
    triggers.close();
    log.close();
  }

  private static QueryTables writing(String address) {
    QueryTables activity = new QueryTables();
    activity.wrote(Parsers.address(address));
    return activity;
  }

  private void ended(QueryTables activity) throws InterruptedException {
    triggers.scheduleSweep();
    triggers.queryEnded(activity, session, Eventually.LIMIT);
  }

  private void write(String path) throws InterruptedException {
    engine.commit(path);
    ended(writing(path));
  }

  private void read(String path) throws InterruptedException {
    QueryTables activity = new QueryTables();
    activity.readFrom(TableAddress.ofPath(path));
    triggers.queryStarted(activity, session);
    ended(activity);
  }

  @Test
  void theCallbackReturnsWithACurrentMirrorAndOneLineInTheLog() throws InterruptedException {
    write("/w/t");

    assertThat(engine.isCurrent("/w/t")).isTrue();
    assertThat(log.lines())
        .containsExactly(
            "INFO Synced file:/w/t to ICEBERG at source version 1: 3 files added, 1 removed, in 12 ms");
  }

  @Test
  void aFailedPublicationIsTriedAgainWithNoNewWriteAndLoggedOnce() throws InterruptedException {
    engine.publicationsToFail.set(3);

    write("/w/t");

    Eventually.holds(() -> engine.publicationsToFail.get() < 0);
    assertThat(log.lines()).filteredOn(line -> line.contains("It is down.")).hasSize(1);
  }

  @Test
  void asyncWritesFoldIntoOneSyncThatTheExitRuns() throws InterruptedException {
    session.set("sync.async=true", "sync.debounce=1h", "sync.maxDelay=1h");
    for (int i = 0; i < 20; i++) {
      write("/w/t");
    }
    assertThat(engine.syncs).isEmpty();

    triggers.drain();
    assertThat(engine.isCurrent("/w/t")).isTrue();
    assertThat(engine.syncs).hasSizeBetween(1, 2);
  }

  @Test
  void aReadOnlyJobDoesNotEvenLoadTheEngine() throws InterruptedException {
    session.set("tables=/w/t,db.u");
    read("/w/t");
    triggers.drain();

    assertThat(engine.loads).hasValue(0);
    assertThat(session.lookups).hasValue(0);
  }

  @Test
  void theOffSwitchAlsoStopsTheSweep() throws InterruptedException {
    write("/w/t");
    session.set("enabled=false");
    write("/w/t");
    triggers.drain();

    assertThat(engine.syncs).hasSize(1);
  }

  @Test
  void theEngineWarmsUpOnceWhenAWriteStarts() throws InterruptedException {
    triggers.queryStarted(writing("/w/t"), session);
    triggers.queryStarted(writing("/w/t"), session);
    Eventually.holds(() -> engine.warmUps.get() > 0);
    triggers.drain();

    assertThat(engine.warmUps).hasValue(1);
  }

  @Test
  void theSweepFindsSilentCommitsToTablesThatWereWritten() throws InterruptedException {
    restartWith("sync.sweepInterval=10ms");
    write("/w/t");
    read("/w/other");
    engine.commit("/w/t");
    triggers.scheduleSweep();

    Eventually.holds(() -> engine.isCurrent("/w/t"));
    assertThat(engine.syncedPaths()).containsOnly("/w/t");
  }

  @Test
  void theSweepIsRateLimited() throws InterruptedException {
    write("/w/t");
    for (int i = 0; i < 100; i++) {
      triggers.scheduleSweep();
    }
    triggers.drain();
    triggers.drain();

    assertThat(engine.syncs).as("the write's and the exit's").hasSize(2);
  }

  @Test
  void anUnattributedWriteSweepsTheDeclaredTablesThatWereRead() throws InterruptedException {
    read("/w/t");
    read("/undeclared/t");
    triggers.unattributedWrite();
    triggers.drain();

    assertThat(engine.syncedPaths()).containsExactly("/w/t");
  }

  @Test
  void aTableWithSweepIsSyncedWithoutAnyQuery() throws InterruptedException {
    restartWith("tables=/w/rdd,/w/other", "rdd.sweep=true");
    triggers.scheduleSweep();
    triggers.drain();

    assertThat(engine.syncedPaths()).containsExactly("/w/rdd");
  }

  private MissedEvents missedEvents(Map<String, Long> drops, List<SparkListenerEvent> replayed) {
    MissedEvents missed =
        new MissedEvents(
            triggers,
            new FailureBarrier(new SyncLog()),
            queue -> drops.getOrDefault(queue, 0L),
            replayed::add,
            () -> {});
    triggers.beforeEachSweep(missed::recoverIfDropped);
    return missed;
  }

  private static SparkListenerEvent progress() {
    return new QueryProgressEvent(null);
  }

  @Test
  void aSweepReplaysOnlyTheEventsThatTheSharedQueueDropped() {
    restartWith("sync.sweepInterval=200ms");
    List<SparkListenerEvent> replayed = new CopyOnWriteArrayList<>();
    Map<String, Long> drops = new ConcurrentHashMap<>();
    MissedEvents missed = missedEvents(drops, replayed);
    SparkListenerEvent early = progress();
    SparkListenerEvent late = progress();
    SparkListenerEvent dropped = progress();

    missed.delivered(early);
    missed.onOtherEvent(early);
    missed.onOtherEvent(late);
    missed.delivered(late);
    drops.put("shared", 1L);
    missed.onOtherEvent(dropped);

    Eventually.holds(() -> !replayed.isEmpty());
    assertThat(replayed).containsExactly(dropped);
    assertThat(log.errors()).isEmpty();
  }

  @Test
  void eventsThatBothQueuesDropMakeTheJobCheckAllListedTables(@TempDir Path folder)
      throws Exception {
    Files.createDirectories(folder.resolve("t/_delta_log"));
    restartWith("tables=/w/a," + folder + "/*");
    missedEvents(Map.of("shared", 1L, MissedEvents.QUEUE, 1L), List.of());
    triggers.scheduleSweep();

    triggers.drain();

    assertThat(engine.syncedPaths()).containsOnly("/w/a", folder + "/t");
    assertThat(log.errors()).singleElement().asString().contains("eventqueue.xtable.capacity");
  }

  @Test
  void aMicroBatchIsSyncedOnceWhetherItsPlanOrItsProgressNamesTheSink()
      throws InterruptedException {
    UUID known = new UUID(0, 1);
    QueryTables batch = writing("/w/a");
    batch.markMicroBatchOf(known);
    ended(batch);
    triggers.microBatchEnded(known, "DeltaSink[file:/w/a]", Eventually.LIMIT);
    triggers.microBatchEnded(new UUID(0, 2), "HoodieStreamingSink[/w/b]", Eventually.LIMIT);

    assertThat(engine.syncedPaths()).containsExactly("/w/a", "/w/b");
  }

  @Test
  void aTableThatOptsInLaterIsLookedUpAgain() throws InterruptedException {
    session.table("main.db.t", "/db/t", TableFormat.HUDI);
    ended(writing("main.db.t"));
    ended(writing("main.db.t"));
    assertThat(session.lookups).hasValue(1);

    session.table("main.db.t", "/db/t", TableFormat.HUDI, Map.of("xtable.targets", "DELTA"), null);
    QueryTables alter = writing("main.db.t");
    alter.markRedefinition();
    ended(alter);
    assertThat(engine.syncedPaths()).containsExactly("/db/t");
  }

  @Test
  void aDeclaredNameThatAWriteByPathCreatesIsFound() throws InterruptedException {
    session.set("tables=db.orders");
    write("/staging/orders");
    session.table("main.db.orders", "/db/orders", TableFormat.HUDI);
    write("/db/orders");

    assertThat(engine.syncedPaths()).containsExactly("/db/orders");
  }

  @Test
  void aHoldIsLoggedOnceUntilItEndsAndIsNotRetried() throws InterruptedException {
    engine.behaviour = (table, target) -> SyncStatus.HELD;
    for (int i = 0; i < 12; i++) {
      write("/w/t");
    }
    assertThat(engine.syncs).hasSize(12);
    assertThat(log.errors())
        .containsExactly(
            "ERROR [HUDI_LOG_FILES] Table file:/w/t: the ICEBERG mirror is HELD. Version 1 of t is trouble.");

    engine.behaviour = (table, target) -> SyncStatus.SYNCED;
    write("/w/t");
    engine.behaviour = (table, target) -> SyncStatus.HELD;
    write("/w/t");
    assertThat(log.errors()).hasSize(2);
  }

  @Test
  void aMissingSourceIsQuietAndLeavesTheSweep() throws InterruptedException {
    engine.behaviour = (table, target) -> SyncStatus.NO_SOURCE;
    write("/w/t");
    triggers.drain();

    assertThat(engine.syncs).hasSize(1);
    assertThat(log.lines()).isEmpty();
  }

  @Test
  void anErrorInTheEngineIsLoggedOnceAndRetried() throws InterruptedException {
    engine.behaviour =
        (table, target) -> {
          if (engine.syncs.size() < 4) {
            throw new OutOfMemoryError("Java heap space");
          }
          return SyncStatus.SYNCED;
        };
    write("/w/t");

    Eventually.holds(() -> engine.isCurrent("/w/t"));
    assertThat(log.errors())
        .singleElement()
        .asString()
        .contains("/w/t", "OutOfMemoryError", "XTableSparkSync");
  }

  @Test
  void aCatalogThatIsDownIsLoggedOnceAndRetried() throws InterruptedException {
    session.table("main.db.t", "/w/t", TableFormat.HUDI);
    session.unreachable = name -> session.lookups.get() < 4;
    engine.commit("/w/t");
    ended(writing("main.db.t"));

    Eventually.holds(() -> engine.isCurrent("/w/t"));
    assertThat(log.errors())
        .singleElement()
        .asString()
        .contains("main.db.t", "The catalog is down");
  }

  @Test
  void mistakesInTheSettingsAreLoggedOnceAndSpareOtherTables() throws InterruptedException {
    session.set("bad.targets=ICEBURG", "sync.asinc=true");
    for (int i = 0; i < 3; i++) {
      write("/w/bad");
      write("/w/good");
    }

    assertThat(engine.syncedPaths()).containsOnly("/w/good");
    assertThat(log.errors()).hasSize(3).doesNotHaveDuplicates();
  }

  @Test
  void theExitNamesTheTablesThatItLeavesBehind() throws InterruptedException {
    restartWith("sync.exitTimeout=200ms");
    write("/w/first");
    engine.behaviour =
        (table, target) -> {
          new CountDownLatch(1).await();
          return SyncStatus.SYNCED;
        };
    triggers.drain();

    assertThat(log.errors())
        .singleElement()
        .asString()
        .contains("left behind: file:/w/first.", "exitTimeout");
  }

  @Test
  void theExitGivesUpOnATableThatKeepsFailing() throws InterruptedException {
    engine.behaviour =
        (table, target) -> table.name().equals("bad") ? SyncStatus.FAILED : SyncStatus.SYNCED;
    write("/w/bad");
    write("/w/good");
    triggers.drain();

    assertThat(log.errors())
        .last()
        .asString()
        .contains("left behind: file:/w/bad. Their syncs failed");
  }

  @Test
  void twoThousandCommitsKeepNoSessionAndAFixedNumberOfThreads() throws InterruptedException {
    Eventually.holds(() -> syncThreads() == 0);
    List<WeakReference<FakeSession>> sessions = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      FakeSession own = new FakeSession("tables=/w/*", "targets=ICEBERG");
      sessions.add(new WeakReference<>(own));
      engine.commit("/w/t" + i % 5);
      triggers.queryEnded(writing("/w/t" + i % 5), own, Eventually.LIMIT);
    }
    assertThat(engine.syncs).hasSize(2000);
    assertThat(engine.opens).hasValue(5);
    assertThat(syncThreads()).isBetween(1L, 4L);
    Eventually.holds(
        () -> {
          System.gc();
          return sessions.stream().filter(kept -> kept.get() != null).count() <= 15;
        });

    triggers.close();
    Eventually.holds(() -> syncThreads() == 0);
  }

  private static long syncThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("xtable-sync-"))
        .count();
  }
}
