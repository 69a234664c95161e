package org.apache.xtable.engine.faults;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What later syncs make of the traces of a writer that died. */
class RecoveryTest {
  @TempDir Path temporary;

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Directions#sampled")
  void upkeepDeletesTheTemporaryFilesOfKilledWriters(Direction direction) throws IOException {
    Subject subject = new Subject(direction, temporary, Scene.LAST_SCENE_VERSION);
    Scene.mirrorAt(subject, SourceHistory.SCHEMA_CHANGE);
    Set<Path> temporaries = Collections.synchronizedSet(new HashSet<>());
    subject.setSourceTo(SourceHistory.SCHEMA_CHANGE + 1);
    Driver driver = new Driver(subject, StoreKind.UNKNOWN);
    driver.syncWith(
        call -> {
          if (call.verb() == StoreCall.Verb.CREATE && call.path().toString().endsWith(".tmp")) {
            temporaries.add(call.path());
          }
        });
    for (Path file : temporaries) {
      Files.setLastModifiedTime(
          Files.createFile(file), FileTime.from(Instant.now().minus(Duration.ofDays(1))));
    }
    assertThat(temporaries).isNotEmpty();

    catchUpInSteps(subject, driver);

    assertThat(subject.mirrorFiles()).doesNotContainAnyElementsOf(temporaries);
    subject.assertCurrent();
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Directions#sampled")
  void aDriverThatWakesAfterItsVersionHasExpiredTakesNothingBack(Direction direction)
      throws IOException {
    Subject subject = new Subject(direction, temporary, Scene.LAST_SCENE_VERSION);
    for (Scene scene : List.of(Scene.first(subject), Scene.change(subject))) {
      AtomicBoolean hasSlept = new AtomicBoolean();
      StoreCall.Hook sleeping =
          call -> {
            if (call.changesStore() && !hasSlept.getAndSet(true)) {
              catchUpInSteps(subject, new Driver(subject, StoreKind.HDFS));
            }
          };

      Engines.assertStatus(scene.setUp(StoreKind.HDFS).syncWith(sleeping), UP_TO_DATE);

      assertThat(subject.mirrorVersion()).as(scene.name()).isEqualTo(subject.lastVersion());
    }
  }

  private static void catchUpInSteps(Subject subject, Driver driver) {
    while (subject.sourceVersion() < subject.lastVersion()) {
      subject.setSourceTo(subject.sourceVersion() + 1);
      driver.sync(SYNCED);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"HUDI_TO_DELTA", "ICEBERG_TO_DELTA"})
  void aDeltaRebuildThatDiesBeforeItsCheckpointIsFinishedByARoutineSync(Direction direction)
      throws IOException {
    Subject subject = new Subject(direction, temporary, 5);
    Scene.mirrorAt(subject, 5);
    Files.writeString(Cursors.deltaCommits(subject).get(2), "{\"cut off");
    SyncResult rebuild =
        new Driver(subject, StoreKind.HDFS)
            .syncWith(
                SyncMode.FULL,
                call -> {
                  if (call.path().toString().endsWith(".checkpoint.parquet")) {
                    throw new IOException("killed");
                  }
                });
    Engines.assertStatus(rebuild, SyncStatus.FAILED);

    new Driver(subject, StoreKind.HDFS).sync(SYNCED);

    subject.assertCurrent();
  }

  @ParameterizedTest
  @EnumSource(names = {"HUDI_TO_DELTA", "ICEBERG_TO_DELTA"})
  void aDamagedCheckpointHintIsWrittenAgain(Direction direction) throws IOException {
    Subject subject = new Subject(direction, temporary, 11);
    Scene.mirrorAt(subject, 10);
    Path hint =
        Files.writeString(subject.folder().resolve("_delta_log/_last_checkpoint"), "{\"cut");
    subject.setSourceTo(11);

    new Driver(subject, StoreKind.HDFS).sync(SYNCED);

    assertThat(Json.parse(Files.readString(hint)).path("version").asInt()).isEqualTo(11);
    subject.assertCurrent();
  }
}
