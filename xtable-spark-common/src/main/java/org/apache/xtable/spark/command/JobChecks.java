package org.apache.xtable.spark.command;

import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Finding.Severity;
import org.apache.xtable.spark.compatibility.Adapters;
import org.apache.xtable.spark.compatibility.IncompatibleRuntimeException;
import org.apache.xtable.spark.settings.JobSettings;
import org.apache.xtable.spark.settings.Settings;

/** The doctor's checks of the job itself: its bundle and its settings. */
final class JobChecks {
  private static final String BUNDLE = "bundle";
  private static final String SETTINGS = "settings";

  private JobChecks() {}

  static List<Finding> run(JobSettings settings) {
    List<Finding> findings = new ArrayList<>();
    findings.add(bundle());
    settings
        .problems()
        .forEach(problem -> findings.add(Finding.of(SETTINGS, Severity.ERROR, problem)));
    if (!settings.get(Settings.ENABLED)) {
      String detail =
          "No write is synced, as spark.xtable.enabled is false. Set it to true, or sync by CALL or the command line.";
      findings.add(Finding.of(SETTINGS, Severity.WARNING, detail));
    } else if (settings.problems().isEmpty()) {
      int count = settings.declarations().size();
      String detail = "They have no mistake. Declared tables and patterns: " + count + ".";
      findings.add(Finding.of(SETTINGS, Severity.OK, detail));
    }
    return findings;
  }

  private static Finding bundle() {
    try {
      return Adapters.describeNewerSpark()
          .map(limits -> Finding.of(BUNDLE, Severity.WARNING, limits))
          .orElseGet(() -> Finding.of(BUNDLE, Severity.OK, Adapters.describeFit()));
    } catch (IncompatibleRuntimeException e) {
      return Finding.of(BUNDLE, Severity.ERROR, String.valueOf(e.getMessage()));
    }
  }
}
