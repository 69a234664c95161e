package org.apache.xtable.engine.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Reads the fields that a {@link RecordWriter} wrote, in the same order. */
public final class RecordReader {
  private final byte[] bytes;
  private int position;

  RecordReader(byte[] bytes) {
    this.bytes = bytes;
  }

  public long number() {
    long folded = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[position++];
      folded |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (folded >>> 1) ^ -(folded & 1);
      }
    }
  }

  public boolean flag() {
    return number() != 0;
  }

  public String text() {
    int start = skipField();
    return new String(bytes, start, position - start, UTF_8);
  }

  public byte[] bytes() {
    int start = skipField();
    return Arrays.copyOfRange(bytes, start, position);
  }

  /** Returns where the field's content starts. */
  private int skipField() {
    int length = (int) number();
    position += length;
    return position - length;
  }

  /** Orders two records by the bytes of the text that each starts with. */
  static int compareKeys(byte[] first, byte[] second) {
    RecordReader left = new RecordReader(first);
    RecordReader right = new RecordReader(second);
    int leftStart = left.skipField();
    int rightStart = right.skipField();
    return Arrays.compareUnsigned(
        first, leftStart, left.position, second, rightStart, right.position);
  }
}
