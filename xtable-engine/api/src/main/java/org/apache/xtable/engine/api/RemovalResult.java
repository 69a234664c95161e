package org.apache.xtable.engine.api;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What removing one mirror did. */
public final class RemovalResult {
  /** How a removal ended. */
  @PublicApi
  public enum Status {
    REMOVED,
    NO_MIRROR,
    FAILED
  }

  private final TableFormat target;
  private final Status status;
  private final @Nullable String problem;

  public RemovalResult(TableFormat target, Status status, @Nullable String problem) {
    this.target = target;
    this.status = status;
    this.problem = problem;
  }

  @PublicApi
  public TableFormat target() {
    return target;
  }

  @PublicApi
  public Status status() {
    return status;
  }

  /** Names the table, the cause and the remedy of a failure. */
  @PublicApi
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }
}
