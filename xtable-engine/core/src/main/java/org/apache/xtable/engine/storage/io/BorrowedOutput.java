package org.apache.xtable.engine.storage.io;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Lends a stream to a writer that would close it. Closing this only flushes the stream. */
public final class BorrowedOutput extends FilterOutputStream {
  public BorrowedOutput(OutputStream output) {
    super(output);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    out.write(bytes, offset, length);
  }

  @Override
  public void close() throws IOException {
    flush();
  }
}
