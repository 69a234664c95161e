package org.apache.xtable.spark.trigger;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import java.security.PrivilegedAction;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.xtable.spark.fake.Eventually;
import org.apache.xtable.spark.interop.HadoopUser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  private static final Duration NEVER = Duration.ofHours(1);

  private final Semaphore gate = new Semaphore(0);
  private final AtomicInteger runs = new AtomicInteger();
  private Scheduler scheduler = scheduler(2, NEVER);

  private static Scheduler scheduler(int threads, Duration backoff) {
    return new Scheduler(threads, backoff, SchedulerTest.class.getClassLoader());
  }

  @AfterEach
  void close() {
    gate.release(1000);
    scheduler.close();
  }

  private void now(String key, Scheduler.Work work) {
    scheduler.submit(key, key, work, ZERO, ZERO);
  }

  private boolean count() {
    runs.incrementAndGet();
    return true;
  }

  private boolean block() {
    runs.incrementAndGet();
    gate.acquireUninterruptibly();
    return true;
  }

  @Test
  void requestsDuringARunCauseExactlyOneMore() throws InterruptedException {
    now("t", this::block);
    Eventually.holds(() -> runs.get() == 1);
    for (int i = 0; i < 50; i++) {
      now("t", this::count);
    }
    now("other", () -> true);
    scheduler.await("other", Eventually.deadline());
    assertThat(runs).as("a free thread did not start the busy key").hasValue(1);

    gate.release();
    assertThat(scheduler.drain(Eventually.deadline())).isEmpty();
    assertThat(runs).hasValue(2);
  }

  @Test
  void noMoreKeysRunAtOnceThanThereAreThreads() throws InterruptedException {
    List.of("a", "b", "c", "d").forEach(key -> now(key, this::block));
    Eventually.holds(() -> runs.get() == 2);

    assertThat(scheduler.drain(System.nanoTime() + 50_000_000)).containsExactly("a", "b", "c", "d");
    assertThat(runs).hasValue(2);
  }

  @Test
  void aKeyThatAlwaysHasWorkLetsTheOthersRun() {
    scheduler = scheduler(1, NEVER);
    now("busy", this::askAgain);
    now("quiet", this::count);

    Eventually.holds(() -> runs.get() == 1);
    assertThat(runs).hasValue(1);
  }

  private boolean askAgain() {
    now("busy", this::askAgain);
    return true;
  }

  @Test
  void aDrainEndsWhileRequestsKeepComing() throws InterruptedException {
    now("busy", this::askAgain);

    assertThat(scheduler.drain(Eventually.deadline())).isEmpty();
  }

  @Test
  void debouncedRequestsWaitAndADrainDoesNot() throws InterruptedException {
    for (int i = 0; i < 20; i++) {
      scheduler.submit("t", "t", this::count, NEVER, NEVER);
    }
    scheduler.await("t", System.nanoTime() + 50_000_000);
    assertThat(runs).hasValue(0);

    assertThat(scheduler.drain(Eventually.deadline())).isEmpty();
    assertThat(runs).hasValue(1);
  }

  @Test
  void aQuietKeyRunsAfterTheDebounce() {
    scheduler.submit("t", "t", this::count, Duration.ofMillis(20), NEVER);

    Eventually.holds(() -> runs.get() > 0);
    assertThat(runs).hasValue(1);
  }

  @Test
  void theLongestDelayEndsADebounceThatRequestsKeepRenewing() {
    Eventually.holds(
        () -> {
          scheduler.submit("t", "t", this::count, NEVER, Duration.ofMillis(30));
          return runs.get() >= 3;
        });
    assertThat(runs).hasValueGreaterThanOrEqualTo(3);
  }

  @Test
  void failuresAreRetriedAfterGrowingPauses() {
    scheduler = scheduler(1, Duration.ofMillis(10));
    List<Long> attempts = new CopyOnWriteArrayList<>();
    now("t", () -> attempts.add(System.nanoTime()) && attempts.size() == 5);

    Eventually.holds(() -> attempts.size() == 5);
    for (int i = 1; i < 5; i++) {
      assertThat(attempts.get(i) - attempts.get(i - 1))
          .isGreaterThanOrEqualTo(10_000_000L << (i - 1));
    }
  }

  @Test
  void newRequestsDoNotCutABackoffButADrainDoes() throws InterruptedException {
    now("t", () -> runs.incrementAndGet() < 0);
    scheduler.await("t", Eventually.deadline());
    now("t", this::count);
    now("other", () -> true);
    scheduler.await("other", Eventually.deadline());
    assertThat(runs).hasValue(1);

    assertThat(scheduler.drain(Eventually.deadline())).isEmpty();
    assertThat(runs).hasValue(2);
  }

  @Test
  void aLongRunIsWaitedForOnlyOnce() throws InterruptedException {
    now("t", this::block);
    scheduler.await("t", System.nanoTime() + 10_000_000);
    now("t", this::count);

    long deadline = Eventually.deadline();
    scheduler.await("t", deadline);
    assertThat(deadline - System.nanoTime()).isPositive();
  }

  @Test
  void workRunsAsTheUserWhoMadeTheScheduler() {
    scheduler.close();
    PrivilegedAction<Scheduler> making = () -> scheduler(1, NEVER);
    scheduler = UserGroupInformation.createRemoteUser("alice").doAs(making);
    CompletableFuture<String> user = new CompletableFuture<>();

    now("a", () -> user.complete(HadoopUser.ofThisThread().information().getUserName()));

    assertThat(user.join()).isEqualTo("alice");
  }
}
