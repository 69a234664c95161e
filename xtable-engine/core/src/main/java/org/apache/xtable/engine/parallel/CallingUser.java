package org.apache.xtable.engine.parallel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.PrivilegedAction;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Carries the Hadoop user from one thread to another. A pooled thread otherwise acts as whoever
 * caused it to start, and since Java 24 a new one acts as the process's own user.
 */
public final class CallingUser {
  private CallingUser() {}

  /** Makes work run as the user of the thread that calls this. */
  public static Runnable carriedInto(Runnable work) {
    UserGroupInformation user = current();
    PrivilegedAction<Boolean> action =
        () -> {
          work.run();
          return true;
        };
    return () -> user.doAs(action);
  }

  public static String name() {
    return current().getUserName();
  }

  private static UserGroupInformation current() {
    try {
      return UserGroupInformation.getCurrentUser();
    } catch (IOException e) {
      throw new UncheckedIOException("Hadoop could not tell the job's user", e);
    }
  }
}
