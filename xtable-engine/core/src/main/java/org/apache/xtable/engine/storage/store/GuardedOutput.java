package org.apache.xtable.engine.storage.store;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.xtable.engine.storage.io.StoreFailure;

/** Turns the failures of a file system's stream into {@link StoreFailure}s. */
final class GuardedOutput extends OutputStream {
  private final OutputStream output;

  GuardedOutput(OutputStream output) {
    this.output = output;
  }

  @Override
  public void write(int value) throws IOException {
    StoreFailure.guardAction(() -> output.write(value));
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    StoreFailure.guardAction(() -> output.write(bytes, offset, length));
  }

  @Override
  public void flush() throws IOException {
    StoreFailure.guardAction(output::flush);
  }

  @Override
  public void close() throws IOException {
    StoreFailure.guardAction(output::close);
  }
}
