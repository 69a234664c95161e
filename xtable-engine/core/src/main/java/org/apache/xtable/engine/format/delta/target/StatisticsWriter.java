package org.apache.xtable.engine.format.delta.target;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.format.delta.log.PartitionValues;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.StringBounds;
import org.apache.xtable.engine.model.Value;
import org.jspecify.annotations.Nullable;

/**
 * Writes a file's statistics as the JSON of an add action. It appends text directly, because a JSON
 * tree for each file would take half of a first sync's time.
 */
final class StatisticsWriter {
  private static final int MAX_STRING_BOUND = 64;
  private static final long MICROS_PER_MILLI = 1000;
  private static final int MILLIS_PER_DAY = 86_400_000;
  private static final MathContext UP_TO_A_DOUBLE = new MathContext(15, RoundingMode.CEILING);
  private static final MathContext DOWN_TO_A_DOUBLE = new MathContext(15, RoundingMode.FLOOR);

  private final List<Column> columns;
  private final StringBuilder minima = new StringBuilder();
  private final StringBuilder maxima = new StringBuilder();
  private final StringBuilder nullCounts = new StringBuilder();

  StatisticsWriter(DeltaLayout layout) {
    this.columns = Column.below(ColumnPath.ROOT, layout.schema().fields(), layout);
  }

  String write(FileMetrics metrics) {
    minima.setLength(0);
    maxima.setLength(0);
    nullCounts.setLength(0);
    minima.append("{\"numRecords\":").append(metrics.recordCount()).append(",\"minValues\":");
    maxima.append(",\"maxValues\":");
    nullCounts.append(",\"nullCount\":");
    objects(columns, metrics.columns());
    // The bounds are not tight: they include deleted rows, and some types are rounded.
    return minima.append(maxima).append(nullCounts).append(",\"tightBounds\":false}").toString();
  }

  /** Appends an object to each of the three parts. */
  private void objects(List<Column> members, Map<ColumnPath, ColumnStatistics> known) {
    minima.append('{');
    maxima.append('{');
    nullCounts.append('{');
    for (Column column : members) {
      if (column.isNested) {
        struct(column, known);
      } else {
        scalar(column, known.get(column.path));
      }
    }
    endObject(minima);
    endObject(maxima);
    endObject(nullCounts);
  }

  private void struct(Column column, Map<ColumnPath, ColumnStatistics> known) {
    List<StringBuilder> parts = List.of(minima, maxima, nullCounts);
    int[] starts = new int[parts.size()];
    for (int i = 0; i < starts.length; i++) {
      starts[i] = parts.get(i).append(column.key).length();
    }
    objects(column.children, known);
    for (int i = 0; i < starts.length; i++) {
      endMember(parts.get(i), column, starts[i], "{}".length());
    }
  }

  private void scalar(Column column, @Nullable ColumnStatistics known) {
    if (known == null) {
      return;
    }
    member(minima, column, known.lower().orElse(null), false);
    member(maxima, column, known.upper().orElse(null), true);
    Long nulls = known.nullCount().orElse(null);
    if (nulls != null) {
      nullCounts.append(column.key).append((long) nulls).append(',');
    }
  }

  private static void member(
      StringBuilder json, Column column, @Nullable Value bound, boolean isUpper) {
    if (bound != null) {
      int start = json.append(column.key).length();
      bound(json, column.type, bound, isUpper);
      endMember(json, column, start, 0);
    }
  }

  /** Takes the member's key back if its value, from the start on, is empty. */
  private static void endMember(StringBuilder json, Column column, int start, int emptyLength) {
    if (json.length() == start + emptyLength) {
      json.setLength(start - column.key.length());
    } else {
      json.append(',');
    }
  }

  private static void endObject(StringBuilder json) {
    if (json.charAt(json.length() - 1) == ',') {
      json.setLength(json.length() - 1);
    }
    json.append('}');
  }

  /** Appends nothing if the bound cannot be given. */
  private static void bound(StringBuilder json, DataType type, Value value, boolean isUpper) {
    switch (type.kind()) {
      case BYTE:
      case SHORT:
      case INT:
      case LONG:
        json.append(value.asLong());
        break;
      case FLOAT:
      case DOUBLE:
        if (Double.isFinite(value.asDouble())) {
          // Adding zero turns -0.0 into 0.0, which SQL takes as equal.
          json.append(value.asDouble() + 0.0);
        }
        break;
      case DECIMAL:
        decimal(json, type, value.asDecimal(), isUpper);
        break;
      case STRING:
        text(json, value.asString(), isUpper);
        break;
      case DATE:
        PartitionValues.format(type, value).ifPresent(text -> quote(text, json));
        break;
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        timestamp(json, type, value, isUpper);
        break;
      default:
        break;
    }
  }

  private static void text(StringBuilder json, String exact, boolean isUpper) {
    String bound =
        isUpper && exact.length() > MAX_STRING_BOUND
            ? StringBounds.shortenUpper(exact, MAX_STRING_BOUND).orElse(null)
            : StringBounds.prefix(exact, MAX_STRING_BOUND);
    if (bound != null) {
      quote(bound, json);
    }
  }

  /** Trino takes a bound as a double, so it is rounded outwards to the digits that one keeps. */
  private static void decimal(
      StringBuilder json, DataType type, BigDecimal exact, boolean isUpper) {
    BigDecimal rounded = exact.round(isUpper ? UP_TO_A_DOUBLE : DOWN_TO_A_DOUBLE);
    if (rounded.setScale(type.scale(), RoundingMode.UP).precision() <= type.precision()) {
      json.append(rounded.toPlainString());
      return;
    }
    // The type's limit is better than no bound, since delta-rs skips a file that has none.
    BigDecimal limit =
        new BigDecimal(BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE), type.scale());
    if (BigDecimal.valueOf(limit.doubleValue()).compareTo(limit) >= 0) {
      json.append(isUpper ? "" : "-").append(limit.toPlainString());
    }
  }

  /** Readers expect milliseconds, so a bound is rounded outwards. */
  private static void timestamp(StringBuilder json, DataType type, Value value, boolean isUpper) {
    Value rounded = Value.ofLong(value.asLong() + (isUpper ? MICROS_PER_MILLI - 1 : 0));
    if (!PartitionValues.hasFourDigitYear(type, rounded)) {
      return;
    }
    long millis = Math.floorDiv(rounded.asLong(), MICROS_PER_MILLI);
    int ofDay = Math.floorMod(millis, MILLIS_PER_DAY);
    json.append('"').append(LocalDate.ofEpochDay(Math.floorDiv(millis, MILLIS_PER_DAY)));
    twoDigits(json.append('T'), ofDay / 3_600_000);
    twoDigits(json.append(':'), ofDay / 60_000 % 60);
    twoDigits(json.append(':'), ofDay / 1000 % 60);
    twoDigits(json.append('.').append(ofDay / 100 % 10), ofDay % 100);
    json.append(type.kind() == DataType.Kind.TIMESTAMP ? "Z\"" : "\"");
  }

  private static void twoDigits(StringBuilder json, int number) {
    json.append((char) ('0' + number / 10)).append((char) ('0' + number % 10));
  }

  private static StringBuilder quote(String text, StringBuilder output) {
    output.append('"');
    // Jackson appends one character at a time.
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next < ' ' || next == '"' || next == '\\') {
        JsonStringEncoder.getInstance().quoteAsString(text, output);
        return output.append('"');
      }
    }
    return output.append(text).append('"');
  }

  /** A field of the schema, as statistics name and nest it. */
  private static final class Column {
    private final ColumnPath path;
    private final DataType type;
    private final boolean isNested;
    private final String key;
    private final List<Column> children;

    private Column(ColumnPath path, Field field, DeltaLayout layout) {
      this.path = path;
      this.type = field.type();
      this.isNested = type.isNested();
      this.key = quote(layout.physicalName(field), new StringBuilder()).append(':').toString();
      this.children = below(path, type.children(), layout);
    }

    static List<Column> below(ColumnPath parent, List<Field> fields, DeltaLayout layout) {
      return fields.stream()
          .filter(field -> !field.type().isCollection())
          .filter(field -> !layout.isPartitionColumn(parent.child(field.name())))
          .map(field -> new Column(parent.child(field.name()), field, layout))
          .collect(toList());
    }
  }
}
