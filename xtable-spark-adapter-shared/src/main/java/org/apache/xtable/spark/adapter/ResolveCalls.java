package org.apache.xtable.spark.adapter;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.CommandResult;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.xtable.spark.compatibility.SparkAdapter;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.sql.CallSyntax;
import org.apache.xtable.spark.sql.ProcedureCall;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.SparkJobSession;
import org.jspecify.annotations.Nullable;

/**
 * Runs a parsed {@code CALL xtable.…} during analysis, as Spark 4 runs its own procedures.
 *
 * <p>Spark asks the last extension's parser first, and the first extension's rule first. So either
 * our parser has rewritten the call, or Hudi's or Iceberg's has claimed it and this rule sees their
 * node before they do.
 */
final class ResolveCalls extends Rule<LogicalPlan> {
  private static final Set<String> CALLS_OF_FORMATS = Set.of("CallCommand", "CallStatement");

  private final SparkSession session;
  private final SparkAdapter adapter;

  ResolveCalls(SparkSession session, SparkAdapter adapter) {
    this.session = session;
    this.adapter = adapter;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    Optional<ProcedureCall> call = Optional.empty();
    if (plan instanceof Project) {
      call = rewritten((Project) plan);
    } else if (CALLS_OF_FORMATS.contains(PlanReader.nameOf(plan))) {
      call = claimed(plan);
    }
    return call.map(this::run).orElse(plan);
  }

  /**
   * Returns a CommandResult, so that Spark Connect does not run the statement again for its rows.
   */
  private LogicalPlan run(ProcedureCall call) {
    JobSession job = new SparkJobSession(session, adapter, SparkJobSession.callersClassLoader());
    QueryExecution rows =
        session
            .createDataFrame(call.run(job, Mirrors.OF_THIS_JVM), call.columns())
            .queryExecution();
    LocalRelation result = (LocalRelation) rows.analyzed();
    return new CommandResult(result.output(), result, rows.sparkPlan(), result.data());
  }

  private static Optional<ProcedureCall> rewritten(Project select) {
    if (select.projectList().isEmpty()
        || !hasAlias(select.projectList().head(), CallSyntax.PROCEDURE_ALIAS)
        || !select.resolved()) {
      return Optional.empty();
    }
    List<NamedExpression> columns = ScalaCollections.toJava(select.projectList());
    ProcedureCall call = new ProcedureCall(wordIn(columns.get(0)));
    String name = null;
    for (NamedExpression column : columns.subList(1, columns.size())) {
      if (hasAlias(column, CallSyntax.ARGUMENT_NAME_ALIAS)) {
        name = wordIn(column);
      } else {
        add(call, name, column instanceof Alias ? ((Alias) column).child() : (Expression) column);
        name = null;
      }
    }
    return Optional.of(call);
  }

  private static Optional<ProcedureCall> claimed(LogicalPlan node) {
    List<String> name = ScalaCollections.inField(node, "name", String.class);
    if (name.size() != 2 || !name.get(0).equalsIgnoreCase(CallSyntax.NAMESPACE)) {
      return Optional.empty();
    }
    ProcedureCall call = new ProcedureCall(name.get(1));
    for (scala.Product argument : ScalaCollections.inField(node, "args", scala.Product.class)) {
      String parameter = Fields.read(argument, "name", String.class).orElse(null);
      add(call, parameter, Fields.read(argument, "expr", Expression.class).orElseThrow());
    }
    return Optional.of(call);
  }

  private static boolean hasAlias(NamedExpression column, String alias) {
    return column instanceof Alias && column.name().equals(alias);
  }

  private static String wordIn(NamedExpression column) {
    return String.valueOf(((Alias) column).child().eval(InternalRow.empty()));
  }

  private static void add(ProcedureCall call, @Nullable String name, Expression argument) {
    if (!argument.resolved()
        || !argument.foldable()
        || Stream.of(StringType.class, BooleanType.class, NullType.class)
            .noneMatch(type -> type.isInstance(argument.dataType()))) {
      throw call.invalid("takes constant strings and booleans, but got " + argument.sql() + ".");
    }
    Optional<?> value = Optional.ofNullable(argument.eval(InternalRow.empty()));
    call.add(name, value.map(String::valueOf).orElse(null));
  }
}
