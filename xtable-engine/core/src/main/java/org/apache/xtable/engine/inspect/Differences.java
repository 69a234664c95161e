package org.apache.xtable.engine.inspect;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.storage.io.StorageException;

/** Keeps the first differences of a mirror, and counts the rest. */
final class Differences {
  private static final int LISTED = 100;

  private final List<String> listed = new ArrayList<>();
  private long unlisted;

  void add(String sentence) {
    if (listed.size() < LISTED) {
      listed.add(sentence);
    } else {
      unlisted++;
    }
  }

  /** Records a fact on which the mirror and the source disagree. */
  void add(String subject, Object inMirror, Object inSource) {
    add(subject + " is " + inMirror + " in the mirror, but " + inSource + " in the source.");
  }

  /**
   * Reads part of a mirror. Damage counts as a difference, and gives an empty result. A failure to
   * reach storage proves nothing, and is thrown.
   */
  <T> Optional<T> unlessDamaged(String what, Supplier<T> read) {
    try {
      return Optional.of(read.get());
    } catch (RuntimeException problem) {
      if (!(problem instanceof HeldException || StorageException.isDamage(problem))) {
        throw problem;
      }
      add(what + " cannot be used: " + Causes.describe(problem));
      return Optional.empty();
    }
  }

  boolean isEmpty() {
    return listed.isEmpty();
  }

  List<String> sentences() {
    List<String> sentences = new ArrayList<>(listed);
    if (unlisted > 0) {
      sentences.add("There are " + unlisted + " more differences.");
    }
    return sentences;
  }
}
