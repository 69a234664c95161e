package org.apache.xtable.engine.faults;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks that go beside other storage calls still see what happens in between. */
class OverlappedChecksTest {
  @TempDir Path root;

  private final AtomicReference<StoreCall.Hook> hook = new AtomicReference<>(call -> {});

  @ParameterizedTest
  @CsvSource({"DELTA, ICEBERG, _iceberg", "ICEBERG, HUDI, .hoodie", "HUDI, DELTA, _delta_log"})
  void aCursorThatIsReadAfterTheHeadDoesNotTakeItsMirrorBack(
      TableFormat source, TableFormat target, String mirrorFolder) throws IOException {
    SyntheticTable table = SyntheticTable.of(source, root, "file:" + root);
    MirroredTable mirror = mirrored(table, target);
    Thread syncing = Thread.currentThread();
    AtomicReference<SyncResult> rivals = new AtomicReference<>();
    hook.set(
        call -> {
          if (call.path().startsWith(root.resolve(mirrorFolder))) {
            synchronized (rivals) {
              if (rivals.get() == null) {
                awaitBlocked(syncing);
                table.append();
                rivals.set(Engines.sync(Engines.open(Engines.spec(root, target))));
              }
            }
          }
        });

    SyncResult result = assertStatus(Engines.sync(mirror), UP_TO_DATE);

    assertThat(result.sourceVersion())
        .isEqualTo(assertStatus(rivals.get(), SYNCED).sourceVersion());
  }

  private static void awaitBlocked(Thread thread) {
    while (thread.getState() == Thread.State.RUNNABLE) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  @ParameterizedTest
  @CsvSource({"DELTA, ICEBERG", "DELTA, HUDI", "ICEBERG, DELTA"})
  void aTableThatIsDroppedBeforeAnyWriteLeavesNoFile(TableFormat source, TableFormat target)
      throws IOException {
    int writes = 0;
    while (dropsBeforeWrite(writes, source, target)) {
      writes++;
    }
    assertThat(writes).isPositive();
  }

  private boolean dropsBeforeWrite(int write, TableFormat source, TableFormat target)
      throws IOException {
    Path folder = root.resolve("table-" + write);
    SyntheticTable table = SyntheticTable.of(source, folder, "file:" + folder);
    MirroredTable mirror = mirrored(table, target);
    table.append();
    AtomicInteger writes = new AtomicInteger();
    AtomicBoolean wasDropped = new AtomicBoolean();
    hook.set(
        call -> {
          if (call.verb() == StoreCall.Verb.CLOSE && writes.getAndIncrement() == write) {
            Files.move(folder, root.resolve("dropped-" + write));
            wasDropped.set(true);
          }
        });

    Engines.sync(mirror);

    hook.set(call -> {});
    if (wasDropped.get() && Files.exists(folder)) {
      try (Stream<Path> left = Files.walk(folder)) {
        assertThat(left.filter(Files::isRegularFile)).as("before write %d", write).isEmpty();
      }
    }
    return wasDropped.get();
  }

  private MirroredTable mirrored(SyntheticTable table, TableFormat target) throws IOException {
    table.create(2);
    MirroredTable mirror =
        Engines.open(
            Engines.spec(table.location(), target),
            StoreKind.S3_CONDITIONAL,
            call -> hook.get().before(call));
    assertStatus(Engines.sync(mirror), SYNCED);
    return mirror;
  }
}
