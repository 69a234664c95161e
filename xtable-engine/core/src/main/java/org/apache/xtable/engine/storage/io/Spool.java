package org.apache.xtable.engine.storage.io;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.xtable.engine.memory.TemporaryFile;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds a file's bytes until all are there: in memory, or past a few megabytes on local disk. */
public final class Spool extends OutputStream {
  private static final int MAX_BYTES_IN_MEMORY = 4 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(Spool.class);

  private final ByteArrayOutputStream newest = new ByteArrayOutputStream();
  private @Nullable FileChannel older;

  @Override
  public void write(int value) throws IOException {
    newest.write(value);
    spillIfFull();
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    newest.write(bytes, offset, length);
    spillIfFull();
  }

  private void spillIfFull() throws IOException {
    if (newest.size() < MAX_BYTES_IN_MEMORY) {
      return;
    }
    if (older == null) {
      older = TemporaryFile.openChannel();
    }
    newest.writeTo(Channels.newOutputStream(older));
    newest.reset();
  }

  public long size() throws IOException {
    return (older == null ? 0 : older.size()) + newest.size();
  }

  public void copyTo(OutputStream output) throws IOException {
    if (older != null) {
      Channels.newInputStream(older.position(0)).transferTo(output);
    }
    newest.writeTo(output);
  }

  /** Sends the bytes to an object store, and closes its stream, which makes the file appear. */
  public void upload(FSDataOutputStream output) throws IOException {
    try {
      copyTo(output);
    } catch (IOException | RuntimeException e) {
      abandon(output);
      throw e;
    }
    output.close();
  }

  /** Gives a stream up without closing it, which would publish part of the file. */
  public static void abandon(FSDataOutputStream output) {
    if (output.hasCapability(StreamCapabilities.ABORTABLE_STREAM)) {
      output.abort();
    }
  }

  public void discard() {
    try {
      if (older != null) {
        older.close();
      }
    } catch (IOException e) {
      LOG.debug("Could not close a spool file", e);
    }
  }
}
