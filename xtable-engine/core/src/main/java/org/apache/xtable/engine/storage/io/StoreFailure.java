package org.apache.xtable.engine.storage.io;

import java.io.FileNotFoundException;
import java.io.IOException;

/** A file system failed to do what it was asked. That says nothing about what the store holds. */
public final class StoreFailure extends IOException {
  private static final long serialVersionUID = 1L;

  /** A call that does input or output. */
  public interface Call<T> {
    T run() throws IOException;
  }

  /** A {@link Call} with no result. */
  public interface Action {
    void run() throws IOException;
  }

  public StoreFailure(Throwable cause) {
    super(HiddenSecrets.removedFrom(cause));
  }

  /** Wraps every failure but a missing file, even the unchecked ones of cloud clients. */
  public static <T> T guard(Call<T> call) throws IOException {
    try {
      return call.run();
    } catch (FileNotFoundException missing) {
      Throwable safe = HiddenSecrets.removedFrom(missing);
      throw safe instanceof FileNotFoundException
          ? missing
          : new FileNotFoundException(safe.getMessage());
    } catch (IOException | RuntimeException e) {
      throw new StoreFailure(e);
    }
  }

  public static void guardAction(Action action) throws IOException {
    guard(
        () -> {
          action.run();
          return true;
        });
  }

  /** Shows only the cause, since this class's name would tell a user nothing. */
  @Override
  @SuppressWarnings("OverrideThrowableToString")
  public String toString() {
    return String.valueOf(getCause());
  }
}
