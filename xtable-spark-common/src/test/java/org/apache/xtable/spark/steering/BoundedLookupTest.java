package org.apache.xtable.spark.steering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class BoundedLookupTest {
  @Test
  void aLookupThatHangsIsLeftBehindAndNotTriedAgain() {
    BoundedLookup lookups = new BoundedLookup(Duration.ofMillis(50));
    CompletableFuture<Boolean> catalog = new CompletableFuture<>();

    assertThatThrownBy(() -> lookups.call(catalog::get)).hasMessageContaining("no answer");
    assertThatThrownBy(() -> lookups.call(() -> true)).hasMessageContaining("no answer");
    catalog.complete(true);
  }

  @Test
  void aFailureReachesTheCallerAndDoesNotStopTheNextLookup() throws InterruptedException {
    BoundedLookup lookups = new BoundedLookup(Duration.ofMinutes(1));

    assertThatThrownBy(() -> lookups.call(() -> Integer.valueOf("none")))
        .hasCauseInstanceOf(NumberFormatException.class);
    assertThat(lookups.call(() -> 1)).isEqualTo(1);
  }
}
