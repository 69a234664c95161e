package org.apache.xtable.engine.storage;

import com.fasterxml.jackson.core.JacksonException;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CancellationException;
import org.apache.avro.InvalidAvroMagicException;
import org.apache.xtable.engine.model.HeldException;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TooLargeException;

/** A storage call failed. The message names the call and the path. */
public final class StorageException extends UncheckedIOException {
  private static final long serialVersionUID = 1L;

  public StorageException(String action, Location location, IOException cause) {
    super("Could not " + action + " " + location + ": " + cause, cause);
  }

  public boolean isMissingFile() {
    return isMissingFile(this);
  }

  /**
   * Whether a read failed for what storage holds, a missing or malformed file, and not for trouble
   * in reaching it.
   */
  public static boolean isDamage(Throwable problem) {
    if (problem instanceof HeldException
        || problem instanceof TooLargeException
        || problem instanceof CommitUnknownException
        || problem instanceof CancellationException
        || isStoreFailure(problem)) {
      return false;
    }
    if (problem instanceof FileNotFoundException
        || problem instanceof EOFException
        || problem instanceof JacksonException
        || problem instanceof InvalidAvroMagicException) {
      return true;
    }
    if (problem.getCause() != null) {
      return isDamage(problem.getCause());
    }
    // What a file system throws is marked, so this came from a parser.
    return problem instanceof RuntimeException;
  }

  /** Looks through whatever a library wrapped around the failure. */
  public static boolean isMissingFile(Throwable problem) {
    return !isStoreFailure(problem) && isCausedBy(problem, FileNotFoundException.class);
  }

  /** Whether a file system failed, so that nothing is known of what it holds. */
  public static boolean isStoreFailure(Throwable problem) {
    return isCausedBy(problem, StoreFailure.class);
  }

  private static boolean isCausedBy(Throwable problem, Class<? extends IOException> type) {
    return type.isInstance(problem)
        || (problem.getCause() != null && isCausedBy(problem.getCause(), type));
  }
}
