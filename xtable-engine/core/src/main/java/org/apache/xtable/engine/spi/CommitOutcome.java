package org.apache.xtable.engine.spi;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.jspecify.annotations.Nullable;

/** What came of a commit to a mirror. */
public final class CommitOutcome {
  /** Whether the commit is now part of the mirror. */
  public enum Status {
    APPLIED,
    /** Another writer committed first, and nothing of this commit is left. */
    LOST,
    /** Storage failed, and the commit may have been applied. None of its files was deleted. */
    UNKNOWN
  }

  private final Status status;
  private final @Nullable CommitUnknownException failure;
  private final boolean makesUpkeepDue;

  private CommitOutcome(
      Status status, @Nullable CommitUnknownException failure, boolean makesUpkeepDue) {
    this.status = status;
    this.failure = failure;
    this.makesUpkeepDue = makesUpkeepDue;
  }

  /** Runs a commit, which returns false if another writer came first. */
  public static CommitOutcome of(BooleanSupplier commit, boolean makesUpkeepDue) {
    try {
      return new CommitOutcome(
          commit.getAsBoolean() ? Status.APPLIED : Status.LOST, null, makesUpkeepDue);
    } catch (CommitUnknownException failure) {
      return new CommitOutcome(Status.UNKNOWN, failure, makesUpkeepDue);
    }
  }

  public Status status() {
    return status;
  }

  /** Present if the status is {@code UNKNOWN}. */
  public Optional<CommitUnknownException> failure() {
    return Optional.ofNullable(failure);
  }

  /** Whether the commit, if it was applied, calls for the upkeep that not every sync does. */
  public boolean makesUpkeepDue() {
    return makesUpkeepDue;
  }
}
