package org.apache.xtable.engine.storage.store;

import java.io.EOFException;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.xtable.engine.storage.io.StoreFailure;

/**
 * Turns the failures of a file system's stream into {@link StoreFailure}s. A broken connection can
 * throw an {@link EOFException}, which Avro would silently take for the end of the file.
 */
final class GuardedInput extends FSInputStream {
  private final FSDataInputStream input;

  GuardedInput(FSDataInputStream input) {
    this.input = input;
  }

  @Override
  public int read() throws IOException {
    return StoreFailure.guard(input::read);
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    return StoreFailure.guard(() -> input.read(bytes, offset, length));
  }

  @Override
  public long skip(long count) throws IOException {
    return StoreFailure.guard(() -> input.skip(count));
  }

  @Override
  public void seek(long position) throws IOException {
    try {
      input.seek(position);
    } catch (EOFException pastTheEnd) {
      throw pastTheEnd;
    } catch (IOException | RuntimeException e) {
      throw new StoreFailure(e);
    }
  }

  @Override
  public long getPos() throws IOException {
    return StoreFailure.guard(input::getPos);
  }

  @Override
  public boolean seekToNewSource(long position) {
    return false;
  }

  @Override
  public void close() throws IOException {
    StoreFailure.guardAction(input::close);
  }
}
