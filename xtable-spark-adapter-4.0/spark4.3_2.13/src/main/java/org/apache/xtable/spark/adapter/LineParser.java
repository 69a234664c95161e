package org.apache.xtable.spark.adapter;

import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.SqlStatementSplitResult;
import org.apache.spark.sql.catalyst.parser.TemporalIdentifier;

/** The parser of Spark 4.3, which also splits scripts and reads a version in a table's name. */
final class LineParser extends ParameterParser {
  LineParser(ParserInterface delegate) {
    super(delegate);
  }

  @Override
  public SqlStatementSplitResult splitStatements(String sql) {
    return delegate.splitStatements(sql);
  }

  // The inherited default knows only plain names.
  @Override
  public TemporalIdentifier parseTemporalTableIdentifier(String sql) throws ParseException {
    return delegate.parseTemporalTableIdentifier(sql);
  }
}
