package org.apache.xtable.engine.storage.io;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.model.Location;

/** A storage call failed. The message names the call and the path. */
public final class StorageException extends UncheckedIOException {
  private static final long serialVersionUID = 1L;

  private final transient Location location;

  public StorageException(String action, Location location, Exception cause) {
    super(
        "Could not " + action + " " + location + ": " + cause,
        cause instanceof IOException ? (IOException) cause : new IOException(cause));
    this.location = location;
  }

  /** Runs a call, and names its action and location if it fails. */
  public static <T> T call(String action, Location location, StoreFailure.Call<T> call) {
    try {
      return call.run();
    } catch (IOException e) {
      throw new StorageException(action, location, e);
    }
  }

  public Location location() {
    return location;
  }

  public boolean isMissingFile() {
    return isMissingFile(this);
  }

  /** Whether a read met a missing or malformed file, as opposed to an outage or a bug. */
  public static boolean isDamage(Throwable problem) {
    return problem instanceof MalformedException
        || (problem instanceof StorageException && isMissingFile(problem));
  }

  /** Runs a read, and returns empty if it meets {@linkplain #isDamage damage}. */
  public static <T> Optional<T> unlessDamaged(Supplier<T> read) {
    try {
      return Optional.of(read.get());
    } catch (RuntimeException problem) {
      if (!isDamage(problem)) {
        throw problem;
      }
      return Optional.empty();
    }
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
    return Causes.chain(problem).stream().anyMatch(type::isInstance);
  }
}
