package org.apache.xtable.engine.storage.io;

import java.io.IOException;
import java.util.Iterator;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.memory.TooLargeException;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/** A parser met bad bytes or a missing field. No other error says that a file is corrupt. */
public final class MalformedException extends RuntimeException {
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
   * Runs a library's parser. They throw whatever comes to hand at bad bytes, null pointers
   * included, so the call must hold none of our own logic.
   */
  public static <T extends @Nullable Object> T parsing(@Nullable Location file, Parsing<T> parser) {
    try {
      return parser.run();
    } catch (IOException problem) {
      throw reading(file, problem);
    } catch (MalformedException problem) {
      throw problem.in(file);
    } catch (HeldException | TooLargeException | CancellationException problem) {
      throw problem;
    } catch (RuntimeException problem) {
      throw problem instanceof StorageException ? problem : classify(file, problem);
    }
  }

  /** Hands over what a library's parser yields. What the action throws is left as it is. */
  public static <T> void forEachParsed(Location file, Iterable<T> parsed, Consumer<T> action) {
    Iterator<T> items = parsing(file, parsed::iterator);
    while (parsing(file, items::hasNext)) {
      action.accept(parsing(file, items::next));
    }
  }

  /** What an exception means that came from reading a file through a parser. */
  public static RuntimeException reading(@Nullable Location file, IOException problem) {
    return classify(file, problem);
  }

  private static RuntimeException classify(@Nullable Location file, Exception problem) {
    if (file != null
        && (StorageException.isStoreFailure(problem) || StorageException.isMissingFile(problem))) {
      return new StorageException("read", file, problem);
    }
    Throwable root = problem;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return new MalformedException(
        file, Objects.requireNonNullElse(root.getMessage(), root.toString()), problem);
  }

  /** Runs our own code on a file's contents, and names the file in what that finds malformed. */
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
