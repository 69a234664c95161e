package org.apache.xtable.engine.model;

import java.util.Optional;

/** Shortens the bounds of a string column, only ever making them wider. */
public final class StringBounds {
  private StringBounds() {}

  public static Optional<String> shortenUpper(String bound, int maxCodePoints) {
    String prefix = prefix(bound, maxCodePoints);
    return prefix.length() == bound.length() ? Optional.of(bound) : above(prefix);
  }

  /** A string that sorts, as UTF-8, after every string with this prefix. */
  public static Optional<String> above(String prefix) {
    int[] codePoints = prefix.codePoints().toArray();
    for (int last = codePoints.length - 1; last >= 0; last--) {
      int next = codePoints[last] + 1;
      if (next <= Character.MAX_CODE_POINT) {
        boolean isSurrogate = next >= Character.MIN_SURROGATE && next <= Character.MAX_SURROGATE;
        codePoints[last] = isSurrogate ? Character.MAX_SURROGATE + 1 : next;
        return Optional.of(new String(codePoints, 0, last + 1));
      }
    }
    return Optional.empty();
  }

  /** The start of a text, which serves as its lower bound. */
  public static String prefix(String text, int maxCodePoints) {
    if (text.length() <= maxCodePoints || text.codePointCount(0, text.length()) <= maxCodePoints) {
      return text;
    }
    return text.substring(0, text.offsetByCodePoints(0, maxCodePoints));
  }
}
