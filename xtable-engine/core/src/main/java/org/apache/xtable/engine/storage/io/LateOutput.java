package org.apache.xtable.engine.storage.io;

import static java.util.Objects.requireNonNull;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.apache.xtable.engine.parallel.Parallel;

/** A stream that opens on another thread, while its writer works out the first bytes. */
public final class LateOutput extends OutputStream {
  private final Supplier<OutputStream> opening;

  public LateOutput(StoreFailure.Call<OutputStream> open) {
    this.opening =
        Parallel.start(
            () -> {
              try {
                return open.run();
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  private OutputStream opened() throws IOException {
    try {
      return opening.get();
    } catch (UncheckedIOException e) {
      // Each call gets a failure of its own, since one cannot suppress itself.
      IOException cause = requireNonNull(e.getCause());
      throw cause instanceof FileNotFoundException
          ? new FileNotFoundException(cause.getMessage())
          : new StoreFailure(cause);
    }
  }

  @Override
  public void write(int value) throws IOException {
    opened().write(value);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    opened().write(bytes, offset, length);
  }

  @Override
  public void close() throws IOException {
    opened().close();
  }
}
