package org.apache.xtable.engine.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** The fields of one value, as a {@link Codec} writes them. */
public final class RecordWriter {
  private static final int LONGEST_NUMBER = 10;

  private byte[] bytes = new byte[256];
  private int length;

  RecordWriter() {}

  /** Takes fewer bytes the nearer the number is to zero. */
  public RecordWriter putLong(long number) {
    makeRoom(LONGEST_NUMBER);
    long left = (number << 1) ^ (number >> 63);
    for (; (left & ~0x7FL) != 0; left >>>= 7) {
      bytes[length++] = (byte) (left | 0x80);
    }
    bytes[length++] = (byte) left;
    return this;
  }

  public RecordWriter putFlag(boolean flag) {
    return putLong(flag ? 1 : 0);
  }

  public RecordWriter putText(String text) {
    return putBytes(text.getBytes(UTF_8));
  }

  public RecordWriter putBytes(byte[] field) {
    putLong(field.length);
    makeRoom(field.length);
    System.arraycopy(field, 0, bytes, length, field.length);
    length += field.length;
    return this;
  }

  private void makeRoom(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, length + more));
    }
  }

  byte[] toBytes() {
    return Arrays.copyOf(bytes, length);
  }
}
