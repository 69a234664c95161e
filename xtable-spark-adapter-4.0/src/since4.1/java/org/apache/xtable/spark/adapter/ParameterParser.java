package org.apache.xtable.spark.adapter;

import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.xtable.spark.sql.CallSyntax;

/** Adds the method that Spark needs from 4.1 on, where it binds parameters while parsing. */
abstract class ParameterParser extends RoutineParser {
  ParameterParser(ParserInterface delegate) {
    super(delegate);
  }

  // The inherited default would drop the parameters.
  @Override
  public LogicalPlan parsePlanWithParameters(String sql, ParameterContext parameters)
      throws ParseException {
    return delegate.parsePlanWithParameters(CallSyntax.rewrite(sql), parameters);
  }
}
