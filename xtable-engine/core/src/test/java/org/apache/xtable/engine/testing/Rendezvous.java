package org.apache.xtable.engine.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Shows that calls are made at once: the first ones return only when enough have begun. */
public final class Rendezvous {
  private final CountDownLatch missing;

  public Rendezvous(int calls) {
    this.missing = new CountDownLatch(calls);
  }

  public void arrive() {
    missing.countDown();
    try {
      assertThat(missing.await(30, TimeUnit.SECONDS)).as("other calls have begun").isTrue();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  public boolean isComplete() {
    return missing.getCount() == 0;
  }
}
