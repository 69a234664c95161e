package org.apache.xtable.engine.storage.s3;

import java.util.List;
import org.apache.xtable.engine.api.support.Causes;

/** What S3's answers to a conditional put mean. */
final class HttpStatus {
  /** Another request for the name was under way. AWS says to upload the object again. */
  private static final int CONFLICT = 409;

  private static final int PRECONDITION_FAILED = 412;

  private static final int NOT_IMPLEMENTED = 501;

  /** AWS says to try again, after ever longer pauses. */
  private static final int SLOW_DOWN = 503;

  /** A timeout, too many requests, and two codes by which proxies say that no answer came. */
  private static final List<Integer> PASSING = List.of(408, 429, 443, 444);

  /** Zero if the failure has no answer of the server. */
  private final int code;

  HttpStatus(Throwable failure) {
    this.code =
        Causes.chain(failure).stream()
            .mapToInt(HttpStatus::codeOf)
            .filter(found -> found > 0)
            .findFirst()
            .orElse(0);
  }

  private static int codeOf(Throwable failure) {
    for (String accessor : List.of("getStatusCode", "statusCode")) {
      try {
        Object code = new Reflected(failure).call(accessor);
        if (code instanceof Integer) {
          return (Integer) code;
        }
      } catch (ReflectiveOperationException ofAnotherKind) {
        // Each version of the SDK has one of the two.
      }
    }
    return 0;
  }

  boolean saysNameIsTaken() {
    return code == PRECONDITION_FAILED;
  }

  boolean asksForRetry() {
    return code == CONFLICT || code == SLOW_DOWN;
  }

  /** Whether the same request would get the same answer. */
  boolean isFinal() {
    return code == NOT_IMPLEMENTED || (code >= 300 && code < 500 && !PASSING.contains(code));
  }
}
