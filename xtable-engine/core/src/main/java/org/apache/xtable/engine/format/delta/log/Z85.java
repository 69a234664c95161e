package org.apache.xtable.engine.format.delta.log;

import java.nio.ByteBuffer;
import org.apache.xtable.engine.storage.io.MalformedException;

/**
 * ZeroMQ's base-85 text encoding, in which Delta writes the names and bytes of deletion vectors.
 */
final class Z85 {
  private static final String DIGITS =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  private static final int DIGITS_PER_WORD = 5;

  private Z85() {}

  /** The number of bytes must be a multiple of four. */
  static String encode(byte[] bytes) {
    ByteBuffer input = ByteBuffer.wrap(bytes);
    StringBuilder text = new StringBuilder();
    while (input.hasRemaining()) {
      long word = Integer.toUnsignedLong(input.getInt());
      int start = text.length();
      for (int i = 0; i < DIGITS_PER_WORD; i++) {
        text.insert(start, DIGITS.charAt((int) (word % DIGITS.length())));
        word /= DIGITS.length();
      }
    }
    return text.toString();
  }

  static byte[] decode(String text) {
    ByteBuffer bytes = ByteBuffer.allocate(text.length() / DIGITS_PER_WORD * Integer.BYTES);
    for (int start = 0; bytes.hasRemaining(); start += DIGITS_PER_WORD) {
      long word = 0;
      for (int i = start; i < start + DIGITS_PER_WORD; i++) {
        int digit = DIGITS.indexOf(text.charAt(i));
        if (digit < 0) {
          throw new MalformedException(
              "a deletion vector holds the character '" + text.charAt(i) + "', which is not Z85");
        }
        word = word * DIGITS.length() + digit;
      }
      bytes.putInt((int) word);
    }
    return bytes.array();
  }
}
