package org.apache.xtable.engine.storage.io;

import java.io.IOException;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.hold.CannotSyncException;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.memory.TooLargeException;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/** A parser met bad bytes or a missing field. No other error says that a file is corrupt. */
public final class MalformedException extends RuntimeException implements Causes.SelfExplanatory {
  private static final long serialVersionUID = 1L;

  /** A call that does nothing but parse. */
  public interface Parsing<T extends @Nullable Object> {
    T run() throws IOException;
  }

  private final transient @Nullable Location file;
  private final String reason;

  /** For a parser that is handed text, whose caller names the file with {@link #within}. */
  public MalformedException(String reason) {
    this(null, reason, null);
  }

  public MalformedException(@Nullable Location file, String reason, @Nullable Throwable cause) {
    super((file == null ? "The table's metadata" : file) + " is malformed: " + reason, cause);
    this.file = file;
    this.reason = reason;
  }

  public Optional<Location> file() {
    return Optional.ofNullable(file);
  }

  /**
   * Runs a library's parser, which may throw any exception at bad bytes, even a null pointer. So
   * the call must hold none of our own logic, or our bugs would pass for damage.
   */
  public static <T extends @Nullable Object> T parsing(@Nullable Location file, Parsing<T> parser) {
    try {
      return parser.run();
    } catch (MalformedException problem) {
      throw problem.in(file);
    } catch (HeldException
        | TooLargeException
        | CannotSyncException
        | CancellationException
        | StorageException problem) {
      throw problem;
    } catch (IOException | RuntimeException problem) {
      throw reading(file, problem);
    }
  }

  /** Iterates over what a library parses lazily. Exceptions of the action pass unchanged. */
  public static <T> void forEachParsed(Location file, Iterable<T> parsed, Consumer<T> action) {
    Iterator<T> items = parsing(file, parsed::iterator);
    while (parsing(file, items::hasNext)) {
      action.accept(parsing(file, items::next));
    }
  }

  /** Tells a failed store or a missing file from bad bytes, for a failed read of a file. */
  public static RuntimeException reading(@Nullable Location file, Exception problem) {
    if (file != null
        && (StorageException.isStoreFailure(problem) || StorageException.isMissingFile(problem))) {
      return new StorageException("read", file, problem);
    }
    return new MalformedException(file, Causes.reason(problem), problem);
  }

  /** Runs our own parser, and adds the file's name to a MalformedException that it throws. */
  public static <T> T within(Location file, Supplier<T> reader) {
    try {
      return reader.get();
    } catch (MalformedException problem) {
      throw problem.in(file);
    }
  }

  /** Names the file, unless one is named already. */
  public MalformedException in(@Nullable Location origin) {
    return file != null || origin == null ? this : new MalformedException(origin, reason, this);
  }
}
