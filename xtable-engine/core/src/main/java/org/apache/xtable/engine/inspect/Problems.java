package org.apache.xtable.engine.inspect;

import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.spi.Failures;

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
    return Failures.explain(problem, null);
  }
}
