package org.apache.xtable.spark.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PublicationRetriesTest {
  private static final SyncResult PUBLISHED =
      SyncResult.builder(TableFormat.ICEBERG, SyncStatus.SYNCED, "/w/t").build();
  private static final SyncResult REFUSED =
      PUBLISHED.with(List.of(new PublicationResult("lake.t", PublicationResult.Status.FAILED, "")));

  private final BlockingQueue<String> asked = new LinkedBlockingQueue<>();
  private Scheduler scheduler;
  private PublicationRetries retries;

  private void start(Duration firstPause) {
    scheduler = new Scheduler(1, firstPause, getClass().getClassLoader());
    retries = new PublicationRetries(scheduler);
  }

  @AfterEach
  void stop() {
    scheduler.close();
  }

  private void synced(String table, SyncResult result) {
    retries.after(table, List.of(result), Duration.ZERO, () -> asked.add(table));
  }

  @Test
  void eachPauseIsTwiceTheLast() throws InterruptedException {
    start(Duration.ofMillis(20));
    for (long millis : List.of(20L, 40L, 80L)) {
      long start = System.nanoTime();
      synced("t", REFUSED);

      assertThat(asked.poll(1, TimeUnit.MINUTES)).isEqualTo("t");
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .isGreaterThanOrEqualTo(Duration.ofMillis(millis));
    }
  }

  @Test
  void tablesWhoseCatalogIsSilentAreRetriedOneAtATime() throws InterruptedException {
    start(Duration.ofMillis(1));
    long start = System.nanoTime();
    List<String> tables = List.of("a", "b", "c");
    tables.forEach(
        table ->
            retries.after(table, List.of(REFUSED), Duration.ofMillis(100), () -> asked.add(table)));

    assertThat(
            Arrays.asList(
                asked.poll(1, TimeUnit.MINUTES),
                asked.poll(1, TimeUnit.MINUTES),
                asked.poll(1, TimeUnit.MINUTES)))
        .hasSameElementsAs(tables);
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(200));
  }

  @Test
  void aFailureThatOnlyOtherSettingsMendEndsTheRetries() {
    start(Duration.ofHours(1));
    synced("t", REFUSED);
    synced("t", PUBLISHED.with(List.of(PublicationResult.lastingFailure("lake.t", "Taken."))));

    retries.flush();

    assertThat(asked).isEmpty();
  }

  @Test
  void theExitTriesOnceMoreForEachTableThatStillFails() {
    start(Duration.ofHours(1));
    synced("failing", REFUSED);
    synced("failing", REFUSED);
    synced("mended", REFUSED);
    synced("mended", PUBLISHED);

    retries.flush();
    synced("failing", REFUSED);
    retries.flush();

    assertThat(asked).containsExactly("failing");
  }
}
