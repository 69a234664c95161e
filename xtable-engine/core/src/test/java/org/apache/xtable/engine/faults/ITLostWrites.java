package org.apache.xtable.engine.faults;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Direction;
import org.apache.xtable.engine.testing.Directions;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SimulatedStore;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A writer is paused past its lease, and its commit then replaces another writer's. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ITLostWrites {
  private static final Pattern DECIDING_FILE =
      Pattern.compile("\\d{20}\\.json|v\\d+\\.metadata\\.json|\\.xtable-commit-after-\\d+");

  /** The next commit is the Delta mirror's version 10, which gets a checkpoint. */
  private static final int BEFORE_CHECKPOINT = 9;

  private final Map<Direction, Scene> scenes = new EnumMap<>(Direction.class);

  @BeforeAll
  void createTables(@TempDir Path temporary) throws IOException {
    for (Direction direction : Directions.sampled()) {
      Subject subject = new Subject(direction, temporary, BEFORE_CHECKPOINT + 4);
      scenes.put(
          direction,
          new Scene(
              "routine",
              subject,
              Scene.mirrorAt(subject, BEFORE_CHECKPOINT),
              BEFORE_CHECKPOINT,
              BEFORE_CHECKPOINT + 1,
              SyncMode.INCREMENTAL,
              false));
    }
  }

  /** Pauses the request that publishes the driver's first commit, past every check of its lease. */
  private static final class Pause implements StoreCall.Hook {
    private final Runnable meanwhile;
    private final boolean diesAfterwards;
    private volatile boolean hasBegun;
    private volatile boolean hasEnded;

    Pause(Runnable meanwhile, boolean diesAfterwards) {
      this.meanwhile = meanwhile;
      this.diesAfterwards = diesAfterwards;
    }

    @Override
    public void before(StoreCall call) throws IOException {
      if (hasEnded && diesAfterwards) {
        throw new IOException("killed");
      }
      if (!hasBegun
          && call.verb() == StoreCall.Verb.CLOSE
          && DECIDING_FILE.matcher(call.path().getFileName().toString()).matches()) {
        hasBegun = true;
        meanwhile.run();
        hasEnded = true;
      }
    }
  }

  private static Driver overtake(Subject subject, int commits) {
    assertThat(SimulatedStore.expireLeases(subject.folder())).isTrue();
    Driver rival = new Driver(subject, StoreKind.S3);
    for (int commit = 0; commit < commits; commit++) {
      subject.setSourceTo(subject.sourceVersion() + 1);
      rival.sync(SYNCED);
    }
    return rival;
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Directions#sampled")
  void isRepairedByTheNextSyncOfAnyDriver(Direction direction) throws IOException {
    Subject subject = scenes.get(direction).subject();
    for (int commits : List.of(1, 2)) {
      for (boolean byRival : List.of(true, false)) {
        List<Driver> rival = new ArrayList<>();
        Pause pause = new Pause(() -> rival.add(overtake(subject, commits)), true);
        scenes.get(direction).setUp(StoreKind.S3).syncWith(pause);
        assertThat(pause.hasEnded).isTrue();

        Driver next = byRival ? rival.get(0) : new Driver(subject, StoreKind.S3);
        next.recover();

        subject.assertCurrent();
        next.sync(UP_TO_DATE);
        subject.setSourceTo(subject.sourceVersion() + 1);
        next.sync(SYNCED);
        subject.assertCurrent();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"HUDI_TO_DELTA", "ICEBERG_TO_DELTA"})
  void givesDeltaReadersWrongRowsUntilThen(Direction direction) throws IOException {
    Subject subject = scenes.get(direction).subject();
    Scene.mirrorAt(subject, 6);
    subject.setSourceTo(7);
    new Driver(subject, StoreKind.S3).syncWith(new Pause(() -> overtake(subject, 2), true));
    assertThat(State.of(TableFormat.DELTA, subject.folder()).rows()).contains("107|b", "109|b");

    new Driver(subject, StoreKind.S3).sync(SYNCED);

    subject.assertCurrent();
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Directions#sampled")
  void isRepairedAtOnceByAWriterThatSeesItWasLate(Direction direction) throws IOException {
    Subject subject = scenes.get(direction).subject();
    scenes.get(direction).setUp(StoreKind.S3);
    Duration term = Duration.ofSeconds(2);
    Pause pause =
        new Pause(
            () -> {
              Instant unsafe = Instant.now().plus(term.dividedBy(2));
              overtake(subject, 2);
              while (Instant.now().isBefore(unsafe)) {
                LockSupport.parkNanos(term.toNanos() / 100);
              }
            },
            false);
    Driver late =
        new Driver(subject, StoreKind.S3, Map.of("xtable.lease.term", term.toSeconds() + "s"));

    // Only a Delta mirror's repair takes a commit.
    Engines.assertStatus(
        late.syncWith(pause), direction.target() == TableFormat.DELTA ? SYNCED : UP_TO_DATE);

    assertThat(pause.hasEnded).isTrue();
    subject.assertCurrent();
  }

  /** The late commit lands while the rival stands at each of its writes in turn. */
  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Directions#sampled")
  void isRepairedWhereverItMeetsTheRival(Direction direction) throws IOException {
    Scene scene = scenes.get(direction);
    Subject subject = scene.subject();
    int writes = (int) scene.calls(StoreKind.S3).stream().filter(ITLostWrites::isWrite).count();
    int meetings = 0;
    for (int index : Sampling.indexes(direction + " rival's writes", writes, 4)) {
      for (boolean rivalDies : List.of(true, false)) {
        meet(scene, index, rivalDies);
        SimulatedStore.expireLeases(subject.folder());
        Driver next = new Driver(subject, StoreKind.S3);
        for (int later = 0; later < 2; later++) {
          subject.setSourceTo(subject.sourceVersion() + later);
          next.recover();
          assertThat(subject.mirrorVersion())
              .as("at write %d of a rival that dies: %s", index, rivalDies)
              .isEqualTo(subject.sourceVersion());
        }
        meetings++;
      }
    }
    System.out.printf("%s: %d late commits met a rival%n", direction, meetings);
  }

  private static boolean isWrite(StoreCall call) {
    return !call.isOfLease()
        && (call.verb() == StoreCall.Verb.CLOSE || call.verb() == StoreCall.Verb.DELETE);
  }

  private static void meet(Scene scene, int index, boolean rivalDies) throws IOException {
    Subject subject = scene.subject();
    CompletableFuture<Boolean> rivalStands = new CompletableFuture<>();
    CompletableFuture<Boolean> lateCommitIsDone = new CompletableFuture<>();
    AtomicInteger writes = new AtomicInteger();
    StoreCall.Hook standing =
        call -> {
          if ((isWrite(call) && writes.getAndIncrement() == index) || rivalStands.isDone()) {
            rivalStands.complete(true);
            lateCommitIsDone.join();
            if (rivalDies) {
              throw new IOException("killed");
            }
          }
        };
    Thread rival =
        new Thread(
            () -> {
              new Driver(subject, StoreKind.S3).syncWith(standing);
              rivalStands.complete(true);
            });
    Runnable startRival =
        () -> {
          SimulatedStore.expireLeases(subject.folder());
          subject.setSourceTo(scene.sourceVersion() + 1);
          rival.start();
          rivalStands.join();
          SimulatedStore.expireLeases(subject.folder());
        };
    scene.setUp(StoreKind.S3).syncWith(new Pause(startRival, false));
    assertThat(rivalStands).isDone();
    lateCommitIsDone.complete(true);
    assertThatNoException().isThrownBy(rival::join);
  }
}
