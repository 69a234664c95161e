package org.apache.xtable.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

/** What a test needs from the machine besides Java. */
public final class Prerequisites {
  private Prerequisites() {}

  /**
   * Skips the test if it lacks something, and says so. Fails it where all is required, as in CI.
   */
  public static void require(boolean isPresent, String what) {
    if (!isPresent) {
      String message = "This test needs " + what;
      assertThat(Boolean.getBoolean("xtable.programs.required")).withFailMessage(message).isFalse();
      System.err.println("SKIPPED: " + message);
      abort(message);
    }
  }
}
