package org.apache.xtable.engine.hold;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.xtable.engine.hold.Statements.Goal;

/**
 * How to end a hold. The code that finds the cause seldom knows the source's format or name, so the
 * statements are written later, when the result is made. No remedy may lose a value of the source.
 */
@AutoValue
public abstract class Remedy {
  public abstract String advice();

  abstract Optional<Goal> goal();

  abstract Function<Statements, List<String>> statements();

  /** The advice is whole sentences, and says what the statements do. */
  public static Remedy of(String advice, Function<Statements, List<String>> statements) {
    return new AutoValue_Remedy(advice, Optional.empty(), statements);
  }

  /** For a hold that no SQL can end, such as one that needs a newer bundle. */
  public static Remedy outsideSql(String advice) {
    return of(advice, sql -> List.of());
  }

  public static Remedy rewriteFiles() {
    return rewriteFiles("Rewrite the table's data files.", Goal.PRESENT_SCHEMA);
  }

  public static Remedy rewriteFiles(String advice, Goal goal) {
    return new AutoValue_Remedy(advice, Optional.of(goal), sql -> sql.rewriteFiles(goal));
  }
}
