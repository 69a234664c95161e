package org.apache.xtable.engine.format.delta.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.StringBounds;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.sql.SqlCasts;
import org.jspecify.annotations.Nullable;

/**
 * Reads the statistics of add actions. Delta's writers truncate the bounds of text and timestamps,
 * so those are widened until they enclose every value.
 */
final class StatisticsReader {
  private static final int DEFAULT_STRING_PREFIX = 32;

  /** By default, Delta's writers give statistics for this many columns. */
  private static final int USUAL_COLUMNS = 32;

  private static final Set<DataType.Kind> BOUNDED_FOR_CHECKS =
      EnumSet.of(DataType.Kind.DATE, DataType.Kind.TIMESTAMP, DataType.Kind.TIMESTAMP_NTZ);

  private static final long MICROS_CUT_FROM_MAXIMUM = 999;

  /**
   * Until 1972 some time zones had offsets with seconds. Writers drop the seconds, so an earlier
   * bound can be up to a minute off.
   */
  private static final Instant WHOLE_MINUTE_OFFSETS = Instant.parse("1973-01-01T00:00:00Z");

  private static final long MICROS_PER_MINUTE = 60_000_000;

  private static final Pattern ROW_COUNT = Pattern.compile("\"numRecords\"\\s*:\\s*(\\d{1,18})");

  private final TableSchema schema;
  private final boolean isSource;
  private final boolean wantsAllBounds;
  private final int stringPrefix;
  private final List<Column> columns = new ArrayList<>();

  /** The schema as a tree, which the minima, the maxima and the null counts all follow. */
  private final Column root;

  /**
   * Without {@code wantsAllBounds}, it gives only the bounds that spare a check of a file's values.
   */
  StatisticsReader(
      TableSchema schema, DeltaSnapshot snapshot, boolean isSource, boolean wantsAllBounds) {
    this.wantsAllBounds = wantsAllBounds;
    this.schema = schema;
    this.isSource = isSource;
    Optional<Integer> prefix =
        snapshot.metadata().property("delta.dataSkippingStringPrefixLength").map(Integer::parseInt);
    this.stringPrefix = Math.min(DEFAULT_STRING_PREFIX, prefix.orElse(DEFAULT_STRING_PREFIX));
    this.root = new Column(ColumnPath.ROOT, "", DataType.struct(schema.fields()), columns);
  }

  /**
   * Finds the row count without parsing the JSON. It is only a guess, because a column named {@code
   * numRecords} matches too.
   */
  static OptionalLong rowCount(String statistics) {
    Matcher count = ROW_COUNT.matcher(statistics);
    return count.find() ? OptionalLong.of(Long.parseLong(count.group(1))) : OptionalLong.empty();
  }

  /**
   * Empty if there is no row count, or if the JSON is malformed, which Delta's reader ignores too.
   */
  Optional<FileMetrics> read(String statistics) {
    try (JsonParser json = Json.parser(statistics)) {
      return read(json);
    } catch (JsonProcessingException malformed) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Optional<FileMetrics> read(JsonParser json) throws IOException {
    Value[] minima = new Value[columns.size()];
    Value[] maxima = new Value[columns.size()];
    Long[] nullCounts = new Long[columns.size()];
    Long rows = null;
    boolean isTight = true;
    json.nextToken();
    for (String part = json.nextFieldName(); part != null; part = json.nextFieldName()) {
      json.nextToken();
      switch (part) {
        case "numRecords":
          rows = wholeNumber(json);
          break;
        case "tightBounds":
          isTight = !json.hasToken(JsonToken.VALUE_FALSE);
          break;
        case "minValues":
          visit(root, json, Part.MINIMA, minima);
          break;
        case "maxValues":
          visit(root, json, Part.MAXIMA, maxima);
          break;
        case "nullCount":
          visit(root, json, Part.NULL_COUNTS, nullCounts);
          break;
        default:
          break;
      }
      json.skipChildren();
    }
    if (rows == null || rows < 0) {
      return Optional.empty();
    }
    Map<ColumnPath, ColumnStatistics> statistics =
        new HashMap<>(2 * Math.min(columns.size(), USUAL_COLUMNS));
    for (Column column : columns) {
      int place = column.place;
      if (isSource && nullCounts[place] != null && !isUsable(nullCounts[place], rows, isTight)) {
        nullCounts[place] = null;
      }
      if (minima[place] != null || maxima[place] != null || nullCounts[place] != null) {
        statistics.put(
            column.path,
            ColumnStatistics.of(column.type, minima[place], maxima[place], nullCounts[place]));
      }
    }
    return Optional.of(new FileMetrics(rows, statistics));
  }

  /** Reads the object at the parser, and puts the value of each scalar field in its place. */
  private void visit(Column struct, JsonParser json, Part part, @Nullable Object[] values)
      throws IOException {
    if (!json.isExpectedStartObjectToken()) {
      return;
    }
    // Writers keep the schema's order, and matching a name that is expected is faster than parsing.
    for (Column expected = struct.firstChild; ; json.skipChildren()) {
      Column column = expected;
      if (!json.nextFieldName(expected == null ? struct.key : expected.key) || expected == null) {
        if (!json.hasToken(JsonToken.FIELD_NAME)) {
          return;
        }
        column = struct.children.get(json.currentName());
      }
      json.nextToken();
      if (column == null) {
        continue;
      }
      expected = column.next;
      if (!column.isScalar) {
        visit(column, json, part, values);
      } else if (part == Part.NULL_COUNTS) {
        values[column.place] = wholeNumber(json);
      } else if (wantsAllBounds || BOUNDED_FOR_CHECKS.contains(column.type.kind())) {
        values[column.place] = bound(column.type, json, part == Part.MAXIMA);
      }
    }
  }

  /**
   * Whether a null count can be used. If the bounds are not tight, the protocol only vouches for a
   * count of no rows or of all rows.
   */
  private static boolean isUsable(long nulls, long rows, boolean isTight) {
    return isTight ? nulls >= 0 && nulls <= rows : nulls == 0 || nulls == rows;
  }

  private static @Nullable Long wholeNumber(JsonParser json) throws IOException {
    return json.hasToken(JsonToken.VALUE_NUMBER_INT)
            && json.getNumberType() != JsonParser.NumberType.BIG_INTEGER
        ? json.getLongValue()
        : null;
  }

  private @Nullable Value bound(DataType type, JsonParser json, boolean isUpper)
      throws IOException {
    try {
      if (json.hasToken(JsonToken.VALUE_STRING)) {
        return text(type, json.getText(), isUpper);
      }
      return json.currentToken().isNumeric() ? number(type, json) : null;
    } catch (DateTimeException | ArithmeticException | NumberFormatException unreadable) {
      return null;
    }
  }

  private @Nullable Value number(DataType type, JsonParser json) throws IOException {
    switch (type.kind()) {
      case BYTE:
      case SHORT:
      case INT:
      case LONG:
        Long whole = wholeNumber(json);
        return whole == null ? null : Value.ofLong(whole);
      case FLOAT:
        return Value.ofDouble(Float.parseFloat(json.getText()));
      case DOUBLE:
        // The column may have been a float when the bound was written. Readers widen the float
        // 0.1 to 0.10000000149, so the text "0.1" would be a wrong bound.
        return schema.mayDrift(TableSchema.Drift.TYPES)
            ? null
            : Value.ofDouble(json.getDoubleValue());
      case DECIMAL:
        return decimal(type, json.getText());
      default:
        return null;
    }
  }

  private static Value decimal(DataType type, String text) {
    return Value.ofDecimal(new BigDecimal(text).setScale(type.scale(), RoundingMode.UNNECESSARY));
  }

  private @Nullable Value text(DataType type, String text, boolean isUpper) {
    switch (type.kind()) {
      case DECIMAL:
        // Trino quotes its decimals.
        return decimal(type, text);
      case STRING:
        return (isUpper ? upperString(text) : lowerString(text)).map(Value::ofString).orElse(null);
      case DATE:
        return Value.ofLong(LocalDate.parse(text).toEpochDay());
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        return timestamp(type, SqlCasts.parseTimestamp(text), isUpper);
      default:
        return null;
    }
  }

  /** Null if the text leaves open in which zone its writer meant it. */
  private static @Nullable Value timestamp(DataType type, Temporal time, boolean isUpper) {
    ZoneOffset offset = time.query(TemporalQueries.offset());
    boolean isClear =
        type.kind() == DataType.Kind.TIMESTAMP
            ? offset != null
            : offset == null || offset.equals(ZoneOffset.UTC);
    if (!isClear) {
      return null;
    }
    Instant instant = LocalDateTime.from(time).toInstant(offset == null ? ZoneOffset.UTC : offset);
    long slack = instant.isBefore(WHOLE_MINUTE_OFFSETS) ? MICROS_PER_MINUTE : 0;
    return Value.ofLong(
        Value.ofInstant(instant).asLong() + (isUpper ? MICROS_CUT_FROM_MAXIMUM + slack : -slack));
  }

  /**
   * Drops the last character of a minimum that may be truncated. Writers can cut a surrogate pair
   * in half, and the half is saved as a question mark.
   */
  private Optional<String> lowerString(String minimum) {
    return Optional.of(minimum.length() < stringPrefix ? minimum : withoutLastUnit(minimum));
  }

  /**
   * Raises a maximum that may be truncated. Writers append a high character to the truncated text,
   * but the one that older writers use does not sort above all others.
   */
  private Optional<String> upperString(String maximum) {
    if (maximum.length() >= stringPrefix) {
      return StringBounds.above(withoutLastUnit(maximum.substring(0, stringPrefix)));
    }
    return maximum.endsWith("\uFFFD")
        ? StringBounds.above(withoutLastUnit(maximum))
        : Optional.of(maximum);
  }

  private static String withoutLastUnit(String text) {
    return text.isEmpty() ? text : text.substring(0, text.offsetByCodePoints(text.length(), -1));
  }

  private enum Part {
    MINIMA,
    MAXIMA,
    NULL_COUNTS
  }

  /** A field of the schema, as statistics name and nest it. */
  private static final class Column {
    private final ColumnPath path;
    private final DataType type;
    private final boolean isScalar;
    private final SerializedString key;
    private final int place;
    private final Map<String, Column> children = new HashMap<>();
    private @Nullable Column firstChild;
    private @Nullable Column next;

    /** Also appends each scalar field at or below this one to the list. */
    Column(ColumnPath path, String name, DataType type, List<Column> scalars) {
      this.path = path;
      this.type = type;
      this.isScalar = type.isScalar();
      this.key = new SerializedString(name);
      this.place = scalars.size();
      if (type.kind() == DataType.Kind.STRUCT) {
        Column last = null;
        for (Field field : type.children()) {
          String stored = field.storedNames().get(0);
          Column child = new Column(path.child(field.name()), stored, field.type(), scalars);
          children.put(stored, child);
          if (last == null) {
            firstChild = child;
          } else {
            last.next = child;
          }
          last = child;
        }
      } else if (isScalar) {
        scalars.add(this);
      }
    }
  }
}
