package org.apache.xtable.spark.adapter;

import org.apache.spark.sql.catalyst.parser.ParserInterface;

/** The parser of Spark 4.2. */
final class LineParser extends ParameterParser {
  LineParser(ParserInterface delegate) {
    super(delegate);
  }
}
