package org.apache.xtable.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.xtable.engine.parallel.Parallel;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MemoryAccountTest {
  private static final long MB = 1 << 20;

  private final List<MemoryAccount.Membership> memberships = new ArrayList<>();

  @AfterEach
  void endTheSyncs() {
    memberships.forEach(MemoryAccount.Membership::close);
  }

  private MemoryAccount newSync() {
    MemoryAccount share = new MemoryAccount();
    share.reset(64 * MB);
    memberships.add(share.joinDriver());
    return share;
  }

  @Test
  void whatOneSyncKeepsIsSummed() {
    MemoryAccount sync = newSync();
    sync.keep("paths", 30 * MB);

    assertThatThrownBy(() -> sync.keep("entries", 30 * MB))
        .isInstanceOfSatisfying(
            TooLargeException.class, problem -> assertThat(problem.mayFitAlone()).isTrue());
    sync.release("paths");
    sync.keep("entries", 56 * MB);
    assertThatThrownBy(() -> sync.keep("entries", 57 * MB))
        .isInstanceOfSatisfying(
            TooLargeException.class, problem -> assertThat(problem.mayFitAlone()).isFalse());
  }

  @Test
  void buffersShrinkAsAnyTablesSyncTakesMore() {
    MemoryAccount sync = newSync();
    assertThat(sync.lend("footers", 64 * MB)).isEqualTo(16 * MB);

    newSync().keep("paths", 48 * MB);

    assertThat(sync.lend("footers", 64 * MB)).isEqualTo(4 * MB);
    assertThat(sync.lend("files", 64 * MB)).isEqualTo(3 * MB);
    assertThat(sync.tryKeepFiles("backlog", 10 * MB / MemoryAccount.BYTES_PER_FILE)).isFalse();
    assertThat(sync.tryKeepFiles("backlog", 9 * MB / MemoryAccount.BYTES_PER_FILE)).isTrue();
  }

  @Test
  void aLargeSyncWaitsForAnotherAndASmallOneDoesNot() {
    newSync().keep("paths", 50 * MB);
    MemoryAccount second = newSync();
    CompletableFuture<Void> large = CompletableFuture.runAsync(() -> second.keep("paths", 50 * MB));

    newSync().keep("paths", MB);
    LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    assertThat(large).isNotDone();

    memberships.get(0).close();
    assertThat(large).succeedsWithin(Duration.ofSeconds(30));
  }

  @Test
  void releasingOnePurposeWakesASyncThatWaitsForIt() throws InterruptedException {
    MemoryAccount first = newSync();
    first.keep("paths", 50 * MB);
    first.keep("entries", MB);
    MemoryAccount second = newSync();
    FutureTask<Boolean> large = new FutureTask<>(() -> second.keep("paths", 50 * MB), true);
    Thread waiter = new Thread(large);
    waiter.start();
    while (waiter.isAlive() && waiter.getState() != Thread.State.TIMED_WAITING) {
      waiter.join(1);
    }
    assertThat(large).isNotDone();

    first.release("paths");

    assertThat(large).succeedsWithin(Duration.ofSeconds(10));
  }

  @Test
  void workThatTakesMostOfTheBudgetIsDoneInTurn() {
    MemoryAccount sync = newSync();
    AtomicInteger running = new AtomicInteger();
    LongAccumulator most = new LongAccumulator(Math::max, 0);

    Parallel.map(
        IntStream.range(0, 8).boxed().toList(),
        call ->
            sync.whileUsing(
                40 * MB,
                () -> {
                  most.accumulate(running.incrementAndGet());
                  LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
                  return running.decrementAndGet();
                }));

    assertThat(most.get()).isEqualTo(1);
  }
}
