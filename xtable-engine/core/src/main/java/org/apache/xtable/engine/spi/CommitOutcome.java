package org.apache.xtable.engine.spi;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.xtable.engine.storage.io.CommitUnknownException;

@AutoValue
public abstract class CommitOutcome {
  /** Whether the commit is now part of the mirror. */
  public enum Status {
    APPLIED,
    /** Another writer committed first, and nothing of this commit is left. */
    LOST,
    /** Storage failed, and the commit may have been applied. None of its files was deleted. */
    UNKNOWN
  }

  /** Runs a commit, which returns false if another writer came first. */
  public static CommitOutcome of(BooleanSupplier commit, boolean makesUpkeepDue) {
    try {
      return new AutoValue_CommitOutcome(
          commit.getAsBoolean() ? Status.APPLIED : Status.LOST, Optional.empty(), makesUpkeepDue);
    } catch (CommitUnknownException failure) {
      return new AutoValue_CommitOutcome(Status.UNKNOWN, Optional.of(failure), makesUpkeepDue);
    }
  }

  public abstract Status status();

  /** Present if the status is {@code UNKNOWN}. */
  public abstract Optional<CommitUnknownException> failure();

  /** Whether periodic upkeep, such as a checkpoint, is due once this commit is applied. */
  public abstract boolean makesUpkeepDue();
}
