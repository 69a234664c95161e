package org.apache.xtable.engine.storage.io;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.fs.FSInputStream;

/** A Hadoop stream over bytes that can be read at any position. It has no buffer. */
public final class PositionedInput extends FSInputStream {
  /** Fills some of a buffer from a position, and returns the count, or -1 at the end. */
  public interface Bytes {
    int read(ByteBuffer target, long position) throws IOException;
  }

  private final Bytes bytes;
  private final long size;
  private final Closeable resource;
  private long position;

  public PositionedInput(Bytes bytes, long size, Closeable resource) {
    this.bytes = bytes;
    this.size = size;
    this.resource = resource;
  }

  public static PositionedInput of(byte[] file) {
    Bytes bytes =
        (target, position) -> {
          int count = Math.min(target.remaining(), file.length - (int) position);
          target.put(file, (int) position, count);
          return count == 0 && target.hasRemaining() ? -1 : count;
        };
    return new PositionedInput(bytes, file.length, () -> {});
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    int count = bytes.read(ByteBuffer.wrap(target, offset, length), position);
    position += Math.max(count, 0);
    return count;
  }

  @Override
  public void seek(long target) throws EOFException {
    if (target < 0 || target > size) {
      throw new EOFException("The file has no position " + target);
    }
    position = target;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public boolean seekToNewSource(long target) {
    return false;
  }

  @Override
  public void close() throws IOException {
    resource.close();
  }
}
