package org.apache.xtable.engine.hold;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.xtable.engine.hold.Statements.Goal;
import org.jspecify.annotations.Nullable;

/**
 * How to end a hold. The code that finds the cause seldom knows the source's format or name, so the
 * statements are written later, when the result is made. No remedy may lose a value of the source.
 */
public final class Remedy {
  private final String advice;
  private final @Nullable Goal goal;
  private final Function<Statements, List<String>> statements;

  private Remedy(
      String advice, @Nullable Goal goal, Function<Statements, List<String>> statements) {
    this.advice = advice;
    this.goal = goal;
    this.statements = statements;
  }

  /** The advice is whole sentences, and says what the statements do. */
  public static Remedy of(String advice, Function<Statements, List<String>> statements) {
    return new Remedy(advice, null, statements);
  }

  /** For a hold that no SQL can end, such as one that needs a newer bundle. */
  public static Remedy outsideSql(String advice) {
    return new Remedy(advice, null, sql -> List.of());
  }

  public static Remedy rewriteFiles() {
    return rewriteFiles("Rewrite the table's data files.", Goal.PRESENT_SCHEMA);
  }

  public static Remedy rewriteFiles(String advice, Goal goal) {
    return new Remedy(advice, goal, sql -> sql.rewriteFiles(goal));
  }

  public String advice() {
    return advice;
  }

  public String advice(Statements sql) {
    return Optional.ofNullable(goal).flatMap(sql::adviceOn).orElse(advice);
  }

  public List<String> statements(Statements sql) {
    return statements.apply(sql);
  }
}
