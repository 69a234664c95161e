package org.apache.xtable.spark.interop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.PrivilegedAction;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * The user as whom a job reaches storage, such as that of {@code --proxy-user}. A thread that is
 * not told acts as whoever started it, which for a shutdown hook is the process's own user.
 */
public final class HadoopUser {
  /** Null for the login user, which a job replaces each time that it logs in from a keytab. */
  private final @Nullable UserGroupInformation impersonated;

  private HadoopUser(@Nullable UserGroupInformation impersonated) {
    this.impersonated = impersonated;
  }

  public static HadoopUser ofThisThread() {
    try {
      UserGroupInformation user = UserGroupInformation.getCurrentUser();
      return new HadoopUser(user.equals(UserGroupInformation.getLoginUser()) ? null : user);
    } catch (IOException e) {
      throw unknown(e);
    }
  }

  /**
   * This thread's user, unless that is only a client of an application that runs as the login user,
   * as on a Thrift server.
   */
  public static HadoopUser ofApplication(String sparkUser) {
    HadoopUser caller = ofThisThread();
    HadoopUser login = new HadoopUser(null);
    return !caller.isNamed(sparkUser) && login.isNamed(sparkUser) ? login : caller;
  }

  private boolean isNamed(String name) {
    return information().getShortUserName().equals(name);
  }

  public UserGroupInformation information() {
    try {
      return impersonated == null ? UserGroupInformation.getLoginUser() : impersonated;
    } catch (IOException e) {
      throw unknown(e);
    }
  }

  /** Makes work run as this user, on any thread. */
  public Runnable carriedInto(Runnable work) {
    PrivilegedAction<Boolean> action =
        () -> {
          work.run();
          return true;
        };
    return () -> information().doAs(action);
  }

  private static UncheckedIOException unknown(IOException cause) {
    return new UncheckedIOException("Hadoop could not tell the job's user", cause);
  }
}
