package org.apache.xtable.engine.format.delta.log.action;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.fs.FSDataInputStream;

/**
 * A commit's bytes, without the lines of all but the first add and the first remove. The protocol
 * gives each action a line, and finding a line's end is many times faster than parsing it.
 */
final class SkimmedCommit extends InputStream {
  private static final byte[][] FILE_LINES = {
    "{\"add\":{".getBytes(UTF_8), "{\"remove\":{".getBytes(UTF_8)
  };
  private static final int BYTES_THAT_TELL_A_LINE = 16;
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int TAIL_BYTES = 1 << 20;
  private static final long IN_EACH_BYTE = 0x0101010101010101L;

  private final FSDataInputStream input;
  private final long size;
  private final BooleanSupplier hasFilesFirst;
  private final byte[] buffer;
  private final ByteBuffer words;
  private final boolean[] wasPassed = new boolean[FILE_LINES.length];
  private int start;
  private int end;
  private boolean isInLine;
  private boolean triedTheTail;

  /**
   * Takes over the stream of a commit of this size.
   *
   * @param hasFilesFirst whether the lines so far show that all other actions follow the last file
   */
  SkimmedCommit(FSDataInputStream input, long size, BooleanSupplier hasFilesFirst) {
    this.input = input;
    this.size = size;
    this.hasFilesFirst = hasFilesFirst;
    this.buffer = new byte[(int) Math.min(BUFFER_BYTES, size + BYTES_THAT_TELL_A_LINE)];
    this.words = ByteBuffer.wrap(buffer).order(ByteOrder.nativeOrder());
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  /** Stops at the end of a line, so that its action is handled before the next is looked at. */
  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    if (!isInLine) {
      skipFileLines();
    }
    if (!fill(1)) {
      return -1;
    }
    int limit = Math.min(end, start + length);
    int lineEnd = lineEndBefore(limit);
    isInLine = lineEnd == limit;
    int count = (isInLine ? limit : lineEnd + 1) - start;
    System.arraycopy(buffer, start, bytes, offset, count);
    start += count;
    return count;
  }

  private void skipFileLines() throws IOException {
    for (int kind = kindOfLine(); kind >= 0; kind = kindOfLine()) {
      if (!wasPassed[kind]) {
        wasPassed[kind] = true;
        return;
      }
      if (!triedTheTail && hasFilesFirst.getAsBoolean()) {
        tryTheTail();
      }
      skipLine();
    }
  }

  /** Goes to a file's line near the end, or stays if the other actions may start before that. */
  private void tryTheTail() throws IOException {
    triedTheTail = true;
    long here = input.getPos() - (end - start);
    if (size - here > 2 * TAIL_BYTES) {
      seek(size - TAIL_BYTES);
      skipLine();
      if (kindOfLine() < 0) {
        seek(here);
      }
    }
  }

  private void seek(long position) throws IOException {
    input.seek(position);
    start = 0;
    end = 0;
  }

  /** The place in {@link #FILE_LINES} of the line that starts here, or -1. */
  private int kindOfLine() throws IOException {
    fill(BYTES_THAT_TELL_A_LINE);
    for (int kind = 0; kind < FILE_LINES.length; kind++) {
      byte[] prefix = FILE_LINES[kind];
      int limit = Math.min(end, start + prefix.length);
      if (Arrays.equals(buffer, start, limit, prefix, 0, prefix.length)) {
        return kind;
      }
    }
    return -1;
  }

  private void skipLine() throws IOException {
    byte last = 0;
    while (fill(1)) {
      int lineEnd = lineEndBefore(end);
      if (lineEnd < end) {
        start = lineEnd + 1;
        return;
      }
      last = buffer[end - 1];
      start = end;
    }
    if (last != '}') {
      throw new EOFException("Its last line is cut off");
    }
  }

  /** Tests eight bytes at a time for one that is no higher than a carriage return. */
  private int lineEndBefore(int limit) {
    for (int at = start; at < limit; at++) {
      for (; at < limit - Long.BYTES; at += Long.BYTES) {
        long word = words.getLong(at);
        if (((word - ('\r' + 1) * IN_EACH_BYTE) & ~word & (IN_EACH_BYTE << 7)) != 0) {
          break;
        }
      }
      if (buffer[at] == '\n' || buffer[at] == '\r') {
        return at;
      }
    }
    return limit;
  }

  /** Returns false if the file ends before this many bytes are in the buffer. */
  private boolean fill(int bytes) throws IOException {
    while (end - start < bytes) {
      System.arraycopy(buffer, start, buffer, 0, end - start);
      end -= start;
      start = 0;
      int count = input.read(buffer, end, buffer.length - end);
      if (count < 0) {
        return false;
      }
      end += count;
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    input.close();
  }
}
