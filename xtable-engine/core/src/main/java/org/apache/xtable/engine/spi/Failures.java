package org.apache.xtable.engine.spi;

import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.memory.TooLargeException;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.CommitUnknownException;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** Explains a failure to the user: what happened, and what to do about it. */
public final class Failures {
  private Failures() {}

  /** The cause and the remedy, for a failure outside the sync of a particular mirror. */
  public static String explain(Throwable problem) {
    return explain(problem, null);
  }

  /**
   * The cause and the remedy, as whole sentences.
   *
   * @param isMirrorsFile tells the files of the mirror that was being synced, if one was
   */
  public static String explain(Throwable problem, @Nullable Predicate<Location> isMirrorsFile) {
    return Causes.describe(problem)
        + advice(problem, isMirrorsFile).map(text -> " " + text).orElse("");
  }

  private static Optional<String> advice(
      Throwable problem, @Nullable Predicate<Location> isMirrorsFile) {
    if (problem instanceof HeldException
        || problem instanceof TooLargeException
        || problem instanceof CannotSyncException
        || problem instanceof CancellationException) {
      return Optional.empty();
    }
    if (StorageException.isDamage(problem)) {
      Optional<Location> file =
          problem instanceof MalformedException
              ? ((MalformedException) problem).file()
              : Optional.of(((StorageException) problem).location());
      return Optional.of(adviceOnDamage(file.orElse(null), isMirrorsFile));
    }
    if (problem instanceof StorageException
        || problem instanceof CommitUnknownException
        || StorageException.isStoreFailure(problem)) {
      return Optional.of(
          "If this lasts, check the path, the credentials, access to storage and free space.");
    }
    if (problem instanceof OutOfMemoryError) {
      return Optional.of("The driver ran out of memory. Raise spark.driver.memory.");
    }
    return Optional.of(
        "This is a bug in XTable Spark Runtime. Report it with the stack trace from the driver's log.");
  }

  private static String adviceOnDamage(
      @Nullable Location file, @Nullable Predicate<Location> isMirrorsFile) {
    if (file == null || isMirrorsFile == null) {
      return "If the file is a mirror's, a sync in FULL mode rebuilds it. Otherwise check that the source's own reader can read the table.";
    }
    return isMirrorsFile.test(file)
        ? "The mirror is damaged, and a sync in FULL mode rebuilds it."
        : "The file is the source's. Check that the source's own reader can read the table.";
  }
}
