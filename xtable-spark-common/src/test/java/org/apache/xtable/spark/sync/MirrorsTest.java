package org.apache.xtable.spark.sync;

import static org.apache.xtable.engine.api.SyncRequest.INCREMENTAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.security.PrivilegedAction;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.fake.Eventually;
import org.apache.xtable.spark.fake.FakeEngine;
import org.apache.xtable.spark.fake.FakeSession;
import org.apache.xtable.spark.settings.Parsers;
import org.apache.xtable.spark.settings.SettingValues;
import org.junit.jupiter.api.Test;

class MirrorsTest {
  private final FakeEngine engine = new FakeEngine();
  private final FakeSession session = new FakeSession("targets=HUDI,DELTA");

  private SourceTable table(String address) {
    return new TableResolver(session, engine.mirrors)
        .requested(Parsers.address(address), SettingValues.NONE, Reach.NAMED, Purpose.SYNC)
        .orElseThrow();
  }

  @Test
  void anIcebergTableIsReadAtWhatItsCatalogNamesAtEachSync() {
    session.table("main.db.t", "/w/t", TableFormat.ICEBERG, Map.of(), "/w/t/metadata/1.json");
    SourceTable table = table("db.t");
    session.table("main.db.t", "/w/t", TableFormat.ICEBERG, Map.of(), "/w/t/metadata/2.json");

    engine.mirrors.sync(table, INCREMENTAL);
    assertThat(engine.lastSync().request().icebergMetadataFile()).contains("/w/t/metadata/2.json");

    session.table("main.db.t", "/w/new", TableFormat.ICEBERG, Map.of(), "/w/new/metadata/0.json");
    assertThat(engine.mirrors.sync(table, INCREMENTAL))
        .extracting(SyncResult::status)
        .containsOnly(SyncStatus.NO_SOURCE);
    assertThat(engine.syncs).hasSize(1);
  }

  @Test
  void aHandleIsKeptUntilItsSettingsChangeOrItFails() {
    engine.mirrors.sync(table("/w/t"), INCREMENTAL);
    engine.mirrors.sync(table("file:///w/t/"), INCREMENTAL);
    assertThat(engine.opens).hasValue(1);

    session.set("retainedVersions=3");
    engine.behaviour = (table, target) -> SyncStatus.FAILED;
    engine.mirrors.sync(table("/w/t"), INCREMENTAL);
    assertThat(engine.opens).hasValue(2);

    engine.mirrors.sync(table("/w/t"), INCREMENTAL);
    assertThat(engine.opens).hasValue(3);
  }

  @Test
  void eachUserHasAHandleOfTheirOwn() {
    PrivilegedAction<?> sync = () -> engine.mirrors.sync(table("/w/t"), INCREMENTAL);
    for (String user : List.of("alice", "bob", "alice")) {
      UserGroupInformation.createRemoteUser(user).doAs(sync);
    }
    assertThat(engine.opens).hasValue(2);
  }

  @Test
  void callersTakeTurnsOnATable() {
    AtomicInteger inside = new AtomicInteger();
    engine.behaviour =
        (table, target) -> {
          boolean alone = inside.incrementAndGet() == 1;
          Thread.sleep(2);
          inside.decrementAndGet();
          return alone ? SyncStatus.SYNCED : SyncStatus.FAILED;
        };
    SourceTable table = table("/w/t");

    List<CompletableFuture<List<SyncResult>>> calls =
        IntStream.range(0, 8)
            .mapToObj(
                i ->
                    CompletableFuture.supplyAsync(
                        () -> engine.mirrors.sync(table, INCREMENTAL),
                        task -> new Thread(task).start()))
            .toList();

    assertThat(calls.stream().flatMap(call -> call.join().stream()))
        .hasSize(16)
        .allMatch(SyncLog::isCurrent);
  }

  @Test
  void aPauseWaitsForTheRunningSyncAndHoldsBackTheNext() throws Exception {
    Semaphore gate = new Semaphore(0);
    engine.behaviour =
        (table, target) -> {
          if (table.name().equals("t")) {
            gate.acquire();
          }
          return SyncStatus.SYNCED;
        };
    AtomicBoolean dropping = new AtomicBoolean(true);
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      Future<?> running = threads.submit(() -> engine.mirrors.sync(table("/w/t"), INCREMENTAL));
      Eventually.holds(() -> engine.syncs.size() == 1);
      Future<Boolean> pause =
          threads.submit(
              () -> {
                engine.mirrors.pause(
                    table -> table.mayBeCalled("T"), dropping::get, Eventually.LIMIT);
                return true;
              });
      assertThatThrownBy(() -> pause.get(100, TimeUnit.MILLISECONDS))
          .isInstanceOf(TimeoutException.class);
      gate.release(100);
      running.get();
      pause.get();

      // Not from the pool, whose thread may be the one that paused.
      Future<?> next =
          CompletableFuture.supplyAsync(
              () -> engine.mirrors.sync(table("/w/t"), INCREMENTAL),
              task -> new Thread(task).start());
      engine.mirrors.sync(table("/w/other"), INCREMENTAL);
      assertThatThrownBy(() -> next.get(100, TimeUnit.MILLISECONDS))
          .isInstanceOf(TimeoutException.class);
      dropping.set(false);
      next.get();
      assertThat(engine.syncedPaths()).containsExactly("/w/t", "/w/other", "/w/t");
    } finally {
      threads.shutdownNow();
    }
  }

  /** In a micro-batch, the query that holds the drop goes on while the job asks for a sync. */
  @Test
  void theThreadThatDroppedATableIsNotHeldBackByItsOwnPause() throws InterruptedException {
    AtomicInteger checks = new AtomicInteger();
    engine.mirrors.pause(table -> true, () -> checks.incrementAndGet() < 100, Eventually.LIMIT);

    assertThat(engine.mirrors.sync(table("/w/t"), INCREMENTAL)).hasSize(2);
    assertThat(checks).hasValueLessThan(100);
  }

  @Test
  void anEngineThatCannotLoadFailsEachTarget() {
    Mirrors broken =
        new Mirrors(
            () -> {
              throw new NoClassDefFoundError("org/apache/Missing");
            });

    assertThat(broken.sync(table("/w/t"), INCREMENTAL))
        .hasSize(2)
        .allSatisfy(
            result ->
                assertThat(result.toString()).contains("FAILED", "/w/t", "org/apache/Missing"));
  }
}
