package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;

/** Examines a table and its mirrors afresh from storage. Problems are returned, not thrown. */
public interface Inspector {
  /** One result per target, except the source's own format. Writes nothing. */
  List<MirrorStatus> status();

  /** Compares each mirror with the source version that it names. Writes nothing. */
  List<Verification> verify();

  /**
   * Checks what a sync needs. Creates a file in each of the mirrors' folders, and deletes it again.
   */
  List<Finding> diagnose();

  /** Tells what each mirror would be, now and later. Writes nothing. */
  List<Plan> plan();

  /** What a sync would make of one mirror. */
  @AutoValue
  abstract class Plan {
    public static Plan of(
        SyncResult dryRun, Optional<Long> files, List<String> statements, List<String> later) {
      return new AutoValue_Inspector_Plan(dryRun, files, statements, later);
    }

    public abstract SyncResult dryRun();

    /** How many data files the source has. Empty if they cannot be listed. */
    public abstract Optional<Long> files();

    /** The SQL that ends the hold, if there is a hold and SQL can end it. */
    public abstract List<String> statements();

    /** A sentence, which starts with a code, for each hold that the table's definition invites. */
    public abstract List<String> later();
  }
}
