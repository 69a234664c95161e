package org.apache.xtable.engine.api;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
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
  private final List<String> entries;

  public RemovalResult(TableFormat target, Status status, @Nullable String problem) {
    this(target, status, problem, Collections.emptyList());
  }

  public RemovalResult(
      TableFormat target, Status status, @Nullable String problem, List<String> entries) {
    this.entries = Collections.unmodifiableList(new ArrayList<>(entries));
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

  /** Names the table, the cause and the remedy of a failure, or of an entry that is left. */
  @PublicApi
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /**
   * The catalog entries that were dropped, each as a dotted name that starts with the catalog's.
   */
  @PublicApi
  public List<String> entries() {
    return entries;
  }
}
