package org.apache.xtable.spark.settings;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests what a mistyped word was meant to be. */
public final class Spelling {
  private static final int LONGEST_COMPARED = 200;

  private Spelling() {}

  public static String suggest(String typed, Collection<String> known) {
    return "Did you mean " + nearest(typed, known) + "?";
  }

  /** The known word with the fewest edits from the typed one, in any letter case. */
  static String nearest(String typed, Collection<String> known) {
    String start =
        typed.substring(0, Math.min(typed.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
    LevenshteinDistance edits = LevenshteinDistance.getDefaultInstance();
    return Collections.min(
        known, Comparator.comparingInt(word -> edits.apply(start, word.toLowerCase(Locale.ROOT))));
  }
}
