package org.apache.xtable.spark.trigger;

import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.rules.RuleExecutor;

/**
 * Spark 4 runs a procedure while it analyses the CALL, and raises no event unless the result is
 * read. Without our SQL extension, the only trace is in Spark's count of what each rule has done.
 */
final class ProcedureRuns {
  /** The rule, its effective and total time, and then its effective runs. */
  private static final Pattern EFFECTIVE_RUN =
      Pattern.compile("\\.InvokeProcedures +\\d+ / \\d+ +[1-9]");

  private ProcedureRuns() {}

  static boolean anyInThisJvm() {
    return EFFECTIVE_RUN.matcher(RuleExecutor.dumpTimeSpent()).find();
  }
}
