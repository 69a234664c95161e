package org.apache.xtable.engine.inspect;

import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.model.HeldException;
import org.apache.xtable.engine.model.TooLargeException;

/** Words what stops an inspection. */
final class Problems {
  private Problems() {}

  static String noSource(TableSpec table) {
    return table.basePath()
        + " holds no "
        + table.sourceFormat().map(TableFormat::name).orElse("Hudi, Iceberg or Delta")
        + " table. Check the path and the source format, or write the table first.";
  }

  static String unreadable(RuntimeException problem) {
    return problem instanceof HeldException || problem instanceof TooLargeException
        ? describe(problem)
        : describe(problem) + " Check the path, the credentials and access to storage.";
  }

  /** As a whole sentence. */
  static String describe(RuntimeException problem) {
    boolean isWordedByUs = problem.getClass().getName().startsWith("org.apache.xtable.");
    String text = isWordedByUs ? String.valueOf(problem.getMessage()) : problem.toString();
    return text.endsWith(".") ? text : text + ".";
  }
}
