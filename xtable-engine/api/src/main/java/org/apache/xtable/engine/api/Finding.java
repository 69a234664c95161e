package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;

/** The result of one of the doctor's checks. */
@AutoValue
public abstract class Finding {
  /** Whether something needs to be done. */
  public enum Severity {
    OK,
    WARNING,
    ERROR
  }

  /** Unless all is well, the detail ends with the remedy. */
  public static Finding of(String check, Severity severity, String detail) {
    return new AutoValue_Finding(check, severity, detail);
  }

  /** What was checked, in a word or two. */
  public abstract String check();

  public abstract Severity severity();

  public abstract String detail();

  @Override
  public final String toString() {
    return check() + " " + severity() + ": " + detail();
  }
}
