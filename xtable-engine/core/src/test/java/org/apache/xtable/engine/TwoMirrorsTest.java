package org.apache.xtable.engine;

import static org.apache.xtable.engine.api.SyncStatus.FAILED;
import static org.apache.xtable.engine.api.SyncStatus.HELD;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.spi.FormatProvider;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.History;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.sync.TableSync;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Rendezvous;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A table's mirrors are written side by side, and neither's trouble reaches the other. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TwoMirrorsTest {
  /** By default, a fault strikes every so many calls. */
  private static final int STEP = Boolean.getBoolean("xtable.exhaustive") ? 1 : 11;

  @TempDir Path folder;
  private volatile StoreCall.Hook hook = call -> {};

  private MirroredTable open(SourceTable source) {
    return Engines.open(
        Engines.spec(source.folder(), Engines.mirrorFormats()),
        StoreKind.HDFS,
        call -> hook.before(call));
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void bothCommitAtOnce(TableFormat format) {
    SourceTable source = SourceTable.create(format, folder);
    MirroredTable table = open(source);
    for (long id = 1; id <= 2; id++) {
      source.append("a", id);
      Rendezvous commits = new Rendezvous(2);
      hook =
          call -> {
            if (call.verb() == StoreCall.Verb.RENAME) {
              commits.arrive();
            }
          };

      assertSynced(source, table.sync(SyncRequest.INCREMENTAL));
    }
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void onlyTheCallersThreadUsesTheSource(TableFormat format) {
    SourceTable source = SourceTable.create(format, folder);
    Set<Thread> users = ConcurrentHashMap.newKeySet();
    Formats watched =
        new Formats(
            each ->
                new FormatProvider() {
                  private final FormatProvider real = Formats.providerOf(each);

                  @Override
                  public Source source(TableContext table) {
                    return (Source) watch(real.source(table), users);
                  }

                  @Override
                  public Optional<Function<TableContext, Target>> target() {
                    return real.target();
                  }
                });
    TableSync sync =
        new TableSync(
            Engines.spec(folder, Engines.mirrorFormats()).build(),
            Engines.HADOOP,
            watched,
            Optional.empty());

    for (long id = 1; id <= 2; id++) {
      source.append("a", id);
      source.overwrite("a", id + 2);
      assertSynced(source, sync.sync(SyncRequest.INCREMENTAL));
    }

    assertThat(users).containsExactly(Thread.currentThread());
  }

  /** Notes each thread that calls a source, or a version, commit or history that comes from it. */
  private static Object watch(Object value, Set<Thread> users) {
    if (value instanceof Optional<?> optional) {
      return optional.map(present -> watch(present, users));
    }
    if (value instanceof List<?> list) {
      return list.stream().map(element -> watch(element, users)).toList();
    }
    Class<?>[] types =
        Stream.of(Source.class, SourceVersion.class, SourceCommit.class, History.class)
            .filter(type -> type.isInstance(value))
            .toArray(Class<?>[]::new);
    return types.length == 0
        ? value
        : Proxy.newProxyInstance(
            Source.class.getClassLoader(),
            types,
            (proxy, method, arguments) -> {
              users.add(Thread.currentThread());
              return watch(method.invoke(value, arguments), users);
            });
  }

  @Test
  void aHeldMirrorLeavesTheListingToTheOther() {
    SourceTable source = SourceTable.create(TableFormat.ICEBERG, folder);
    source.append("a", 1, 2);
    source.append("b", 3, 4);
    List<String> beforeDeletes = source.rows();
    source.deleteRows(1, 3);

    List<SyncResult> results = open(source).sync(SyncRequest.INCREMENTAL);

    assertThat(statuses(results))
        .isEqualTo(Map.of(TableFormat.HUDI, HELD, TableFormat.DELTA, SYNCED));
    assertThat(results.stream().flatMap(result -> result.code().stream()))
        .containsExactly("HUDI_ROW_DELETES");
    assertThat(rows(source, TableFormat.DELTA)).isEqualTo(source.rows());
    assertThat(rows(source, TableFormat.HUDI)).isEqualTo(beforeDeletes);
  }

  @Test
  void anUnreadableFooterFailsBothMirrors() {
    SourceTable source = SourceTable.create(TableFormat.DELTA, folder);
    source.append("a", 1);
    source.append("b", 2);
    hook =
        call -> {
          if (call.path().toString().matches(".*/part=b/.*\\.parquet")) {
            throw new IOException("injected");
          }
        };

    assertThat(statuses(open(source).sync(SyncRequest.INCREMENTAL)))
        .isEqualTo(Map.of(TableFormat.ICEBERG, FAILED, TableFormat.HUDI, FAILED));
  }

  @Test
  void aFooterThatOnlyOneMirrorNeedsFailsOnlyThatOne() {
    SourceTable source = SourceTable.create(TableFormat.DELTA, folder);
    source.append("a", 1);
    Engines.assertStatus(
        Engines.sync(Engines.open(Engines.spec(folder, TableFormat.ICEBERG))), SYNCED);
    source.append("b", 2);
    hook =
        call -> {
          if (call.path().toString().matches(".*/part=a/.*\\.parquet")) {
            throw new IOException("injected");
          }
        };

    assertThat(statuses(open(source).sync(SyncRequest.INCREMENTAL)))
        .isEqualTo(Map.of(TableFormat.ICEBERG, SYNCED, TableFormat.HUDI, FAILED));
  }

  @Test
  void failedExecutorsFailBothMirrors() {
    SourceTable source = SourceTable.create(TableFormat.DELTA, folder);
    source.append("a", 1);
    SyncRequest request =
        SyncRequest.INCREMENTAL.withCluster(
            split -> {
              throw new IllegalStateException("injected");
            },
            0);

    assertThat(statuses(open(source).sync(request)))
        .isEqualTo(Map.of(TableFormat.ICEBERG, FAILED, TableFormat.HUDI, FAILED));
  }

  @Test
  void aSearchForAnOlderVersionReadsEachFooterOnce() {
    SourceTable source = SourceTable.create(TableFormat.ICEBERG, folder);
    source.append("a", 1, 2);
    source.deleteRows(1);
    for (long id = 3; id <= 8; id++) {
      source.append("b", id);
    }
    List<Path> opened = new CopyOnWriteArrayList<>();
    hook =
        call -> {
          if (call.verb() == StoreCall.Verb.OPEN
              && call.path().toString().matches(".*/part=b/.*\\.parquet")) {
            opened.add(call.path());
          }
        };

    assertThat(statuses(open(source).sync(SyncRequest.INCREMENTAL)))
        .isEqualTo(Map.of(TableFormat.HUDI, HELD, TableFormat.DELTA, SYNCED));
    assertThat(opened).hasSize(6).doesNotHaveDuplicates();
  }

  @Test
  void anInterruptThatTheStoreTurnsIntoAFailureReachesTheCaller() {
    SourceTable source = SourceTable.create(TableFormat.DELTA, folder);
    source.append("a", 1);
    hook =
        call -> {
          if (call.path().toString().matches(".*/part=a/.*\\.parquet")) {
            throw new IOException(new InterruptedException());
          }
        };

    List<SyncResult> results = open(source).sync(SyncRequest.INCREMENTAL);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(results).extracting(SyncResult::status).containsExactly(FAILED, FAILED);
  }

  @Test
  void aSmallCommitDoesNotWaitForTheOtherMirrorsFirstSync() {
    SourceTable source = SourceTable.create(TableFormat.DELTA, folder);
    source.append("a", 1);
    Engines.assertStatus(
        Engines.sync(Engines.open(Engines.spec(folder, TableFormat.HUDI))), SYNCED);
    source.append("b", 2);
    List<List<String>> hudiRowsAtFooterReads = new CopyOnWriteArrayList<>();
    hook =
        call -> {
          if (call.verb() == StoreCall.Verb.OPEN
              && call.path().startsWith(folder.resolve("part=a"))) {
            hudiRowsAtFooterReads.add(rows(source, TableFormat.HUDI));
          }
        };

    assertSynced(source, open(source).sync(SyncRequest.INCREMENTAL));

    assertThat(hudiRowsAtFooterReads).containsExactly(source.rows());
  }

  @Test
  void anInterruptEndsBothAndReachesTheCaller() {
    SourceTable source = SourceTable.create(TableFormat.DELTA, folder);
    source.append("a", 1);
    MirroredTable table = open(source);
    Thread caller = Thread.currentThread();
    Rendezvous commits = new Rendezvous(2);
    Set<Thread> stuck = ConcurrentHashMap.newKeySet();
    hook =
        call -> {
          if (call.verb() == StoreCall.Verb.RENAME && !commits.isComplete()) {
            stuck.add(Thread.currentThread());
            commits.arrive();
            caller.interrupt();
            assertThatThrownBy(new CountDownLatch(1)::await)
                .isInstanceOf(InterruptedException.class);
            throw new InterruptedIOException();
          }
        };

    table.sync(SyncRequest.INCREMENTAL);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(stuck).hasSize(2).noneMatch(Thread::isAlive);
    hook = call -> {};
    assertCurrent(source, table.sync(SyncRequest.INCREMENTAL));
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void aMirrorThatOutlivesAFailedCallIsExact(TableFormat format) {
    int struck = 0;
    for (int index = 0; ; index += STEP) {
      SourceTable source = SourceTable.create(format, folder.resolve("table" + index));
      source.append("a", 1);
      source.append("b", 2);
      MirroredTable table = open(source);
      boolean inFirstSync = strike(source, table, index);
      source.overwrite("a", 3);
      if (!strike(source, table, index) && !inFirstSync) {
        break;
      }
      struck++;
    }
    assertThat(struck).isGreaterThan(40 / STEP);
  }

  /** Returns whether the sync made as many calls. */
  private boolean strike(SourceTable source, MirroredTable table, int index) {
    AtomicInteger calls = new AtomicInteger();
    hook =
        call -> {
          if (calls.getAndIncrement() == index) {
            throw new IOException("injected");
          }
        };
    List<SyncResult> results = table.sync(SyncRequest.INCREMENTAL);
    hook = call -> {};
    for (SyncResult result : results) {
      if (result.status() == FAILED) {
        assertThat(result.problem().orElseThrow()).contains("injected");
      } else {
        assertThat(rows(source, result.target())).as("%s", result).isEqualTo(source.rows());
      }
    }
    assertCurrent(source, table.sync(SyncRequest.INCREMENTAL));
    return calls.get() > index;
  }

  private static void assertSynced(SourceTable source, List<SyncResult> results) {
    assertThat(results).extracting(SyncResult::status).containsOnly(SYNCED);
    assertCurrent(source, results);
  }

  /** For a sync that follows a fault, which may have struck before or after a mirror's commit. */
  private static void assertCurrent(SourceTable source, List<SyncResult> results) {
    assertThat(results).hasSize(2);
    for (SyncResult result : results) {
      assertThat(result.status()).as("%s", result).isIn(SYNCED, UP_TO_DATE);
      assertThat(rows(source, result.target())).isEqualTo(source.rows());
    }
  }

  private static List<String> rows(SourceTable source, TableFormat format) {
    return TableReader.rows(format, source.folder().toString());
  }

  private static Map<TableFormat, SyncStatus> statuses(List<SyncResult> results) {
    return results.stream().collect(Collectors.toMap(SyncResult::target, SyncResult::status));
  }
}
