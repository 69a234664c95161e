package org.apache.xtable.engine.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** On S3, a driver of an earlier release may have only a lease where ours has an atomic create. */
class EarlierReleaseTest {
  private static final String COMMIT =
      ".*/(_delta_log/\\d+\\.json|_iceberg/metadata/v\\d+\\.metadata\\.json|\\.xtable-commit-after-\\d*)";

  @ParameterizedTest
  @EnumSource(names = {"DELTA_TO_ICEBERG", "DELTA_TO_HUDI", "ICEBERG_TO_DELTA"})
  void onlyTheFirstCommitWaitsForALease(Direction direction, @TempDir Path folder)
      throws IOException {
    Subject subject = new Subject(direction, folder, 2);
    subject.setSourceTo(1);
    Driver atomic = new Driver(subject, StoreKind.S3_CONDITIONAL);
    CompletableFuture<Boolean> hasBackedOff = new CompletableFuture<>();
    CompletableFuture<SyncResult> ofAtomic = new CompletableFuture<>();
    StoreCall.Hook notesBackingOff =
        call -> {
          if (call.isOfLease() && call.verb() == StoreCall.Verb.DELETE) {
            hasBackedOff.complete(true);
          }
        };
    StoreCall.Hook pausesBeforeItsCommit =
        call -> {
          if (call.verb() == StoreCall.Verb.CLOSE && call.path().toString().matches(COMMIT)) {
            ofAtomic.completeAsync(
                () -> atomic.syncWith(notesBackingOff), work -> new Thread(work).start());
            CompletableFuture.anyOf(hasBackedOff, ofAtomic).join();
          }
        };

    Engines.assertStatus(
        new Driver(subject, StoreKind.S3).syncWith(pausesBeforeItsCommit), SyncStatus.SYNCED);

    Engines.assertStatus(ofAtomic.join(), SyncStatus.UP_TO_DATE);
    subject.setSourceTo(2);
    List<StoreCall> calls = new CopyOnWriteArrayList<>();
    Engines.assertStatus(atomic.syncWith(calls::add), SyncStatus.SYNCED);
    assertThat(calls).noneMatch(StoreCall::isOfLease);
    subject.assertCurrent();
  }
}
