package org.apache.xtable.engine.format.parquet;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.CatalogConnection.ParquetTable;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;

/** The type that Spark infers for a partition column from the names of its folders. */
final class PartitionTypes {
  private static final int MOST_DIGITS = 38;
  private static final int INT_DIGITS = 10;
  private static final int LONG_DIGITS = 20;
  private static final DataType STRING = DataType.of(Kind.STRING);
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("uuuu-MM-dd", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final DateTimeFormatter TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss[.S]", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  /** In the order in which Spark tries them. Each throws for text of another type. */
  private static final List<Function<String, DataType>> ATTEMPTS =
      List.of(
          taking(Integer::valueOf, Kind.INT),
          taking(Long::valueOf, Kind.LONG),
          PartitionTypes::wholeDecimal,
          taking(Double::valueOf, Kind.DOUBLE),
          taking(text -> TIMESTAMP.parse(SparkNames.unescape(text)), Kind.TIMESTAMP),
          taking(DATE::parse, Kind.DATE));

  private PartitionTypes() {}

  /**
   * Takes the values as the folders spell them. A column of only nulls is a string, since no mirror
   * has Spark's type for it.
   */
  static DataType infer(Stream<String> texts) {
    return texts
        .distinct()
        .filter(text -> !text.equals(ParquetTable.Partition.NULL))
        .map(PartitionTypes::of)
        .reduce(PartitionTypes::wider)
        .orElse(STRING);
  }

  private static DataType of(String text) {
    return ATTEMPTS.stream()
        .flatMap(attempt -> tryOn(attempt, text).stream())
        .findFirst()
        .orElse(STRING);
  }

  private static Optional<DataType> tryOn(Function<String, DataType> attempt, String text) {
    try {
      return Optional.of(attempt.apply(text));
    } catch (NumberFormatException | DateTimeException ofAnotherType) {
      return Optional.empty();
    }
  }

  private static Function<String, DataType> taking(Function<String, ?> parser, Kind kind) {
    return parser.andThen(value -> DataType.of(kind));
  }

  /** Such as a number that no long can hold, or {@code 1e5}. */
  private static DataType wholeDecimal(String text) {
    BigDecimal number = new BigDecimal(text);
    long digits = (long) number.precision() - number.scale();
    if (number.scale() > 0 || digits > MOST_DIGITS) {
      throw new NumberFormatException(text);
    }
    return DataType.decimal((int) digits, 0);
  }

  /** Spark falls back to a string wherever a number could lose a digit. */
  private static DataType wider(DataType first, DataType second) {
    Set<Kind> kinds = EnumSet.of(first.kind(), second.kind());
    if (first.equals(second)) {
      return first;
    }
    if (Set.of(Kind.INT, Kind.LONG, Kind.DECIMAL).containsAll(kinds)) {
      return kinds.contains(Kind.DECIMAL)
          ? DataType.decimal(Math.max(digitsOf(first), digitsOf(second)), 0)
          : DataType.of(Kind.LONG);
    }
    if (kinds.equals(Set.of(Kind.INT, Kind.DOUBLE))) {
      return DataType.of(Kind.DOUBLE);
    }
    return kinds.equals(Set.of(Kind.DATE, Kind.TIMESTAMP)) ? DataType.of(Kind.TIMESTAMP) : STRING;
  }

  private static int digitsOf(DataType type) {
    if (type.kind() == Kind.DECIMAL) {
      return type.precision();
    }
    return type.kind() == Kind.INT ? INT_DIGITS : LONG_DIGITS;
  }
}
