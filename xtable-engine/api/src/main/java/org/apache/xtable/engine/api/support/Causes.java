package org.apache.xtable.engine.api.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads the causes of a failure, and words it for a result or a log line. */
public final class Causes {
  /** Marks an exception whose message is complete, so that its causes are not quoted. */
  public interface SelfExplanatory {}

  private Causes() {}

  /** The failure, then its cause, and so on. Ends even if the causes form a loop. */
  public static List<Throwable> chain(Throwable problem) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable next = problem; next != null && !chain.contains(next); next = next.getCause()) {
      chain.add(next);
    }
    return chain;
  }

  public static Throwable root(Throwable problem) {
    List<Throwable> chain = chain(problem);
    return chain.get(chain.size() - 1);
  }

  /** What the innermost cause says. */
  public static String reason(Throwable problem) {
    Throwable root = root(problem);
    return Optional.ofNullable(root.getMessage()).orElseGet(root::toString);
  }

  /** The failure as a whole sentence on one line. A library's exception keeps its class name. */
  public static String describe(Throwable problem) {
    boolean isWordedByUs = problem.getClass().getName().startsWith("org.apache.xtable.");
    String text = isWordedByUs ? String.valueOf(problem.getMessage()) : problem.toString();
    // A library's own message often names only the file, and its cause says what went wrong.
    boolean hasReason = problem instanceof SelfExplanatory || text.contains(reason(problem));
    String line = (hasReason ? text : text + ": " + root(problem)).replaceAll("\\s*\\R\\s*", " ");
    return line.endsWith(".") ? line : line + ".";
  }
}
