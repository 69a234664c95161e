package org.apache.xtable.engine.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Value;

/** Casts text to values as Spark does. */
public final class SqlCasts {
  private static final DateTimeFormatter TIMESTAMP_PARSER =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .optionalStart()
          .appendOffsetId()
          .toFormatter(Locale.ROOT);

  /**
   * Nearly every timestamp in statistics has this form. Parsing them all with the formatter would
   * take a quarter of the time of reading a log.
   */
  private static final Pattern USUAL_TIMESTAMP =
      Pattern.compile(
          "(\\d{4})-(\\d\\d)-(\\d\\d)T(\\d\\d):(\\d\\d):(\\d\\d)\\.(\\d{3})(Z|[+-]\\d\\d:\\d\\d)");

  private static final int NANOS_PER_MILLI = 1_000_000;
  private static final Set<String> TRUE_WORDS = Set.of("true", "t", "yes", "y", "1");
  private static final Set<String> FALSE_WORDS = Set.of("false", "f", "no", "n", "0");

  private SqlCasts() {}

  /**
   * Throws for text that no known writer produces, because Spark might still cast it to a value.
   */
  public static Value cast(DataType type, String text, ZoneId writerZone) {
    switch (type.kind()) {
      case STRING:
        return Value.ofString(text);
      case BINARY:
        return Value.ofBytes(text.getBytes(UTF_8));
      case BOOLEAN:
        return Value.ofBoolean(truth(text.toLowerCase(Locale.ROOT)));
      case BYTE:
        return Value.ofLong(Byte.parseByte(text));
      case SHORT:
        return Value.ofLong(Short.parseShort(text));
      case INT:
        return Value.ofLong(Integer.parseInt(text));
      case LONG:
        return Value.ofLong(Long.parseLong(text));
      case FLOAT:
        return Value.ofDouble(Float.parseFloat(withJavaInfinity(text)));
      case DOUBLE:
        return Value.ofDouble(Double.parseDouble(withJavaInfinity(text)));
      case DECIMAL:
        BigDecimal decimal = new BigDecimal(text).setScale(type.scale(), RoundingMode.HALF_UP);
        if (decimal.precision() > type.precision()) {
          throw new ArithmeticException(text + " has too many digits");
        }
        return Value.ofDecimal(decimal);
      case DATE:
        return Value.ofLong(LocalDate.parse(text).toEpochDay());
      case TIMESTAMP:
        Temporal time = parseTimestamp(text);
        return Value.ofInstant(
            Instant.from(
                time instanceof LocalDateTime ? ((LocalDateTime) time).atZone(writerZone) : time));
      case TIMESTAMP_NTZ:
        return Value.ofInstant(LocalDateTime.from(parseTimestamp(text)).toInstant(ZoneOffset.UTC));
      default:
        throw new IllegalArgumentException("No partition value is a " + type);
    }
  }

  private static boolean truth(String word) {
    if (!TRUE_WORDS.contains(word) && !FALSE_WORDS.contains(word)) {
      throw new IllegalArgumentException(word + " is neither true nor false");
    }
    return TRUE_WORDS.contains(word);
  }

  /** Writers in Rust spell infinity "inf", which Java does not parse. */
  private static String withJavaInfinity(String text) {
    return text.replaceFirst("(?i)inf(inity)?$", "Infinity");
  }

  /**
   * Parses a date with an optional time, which follows a space or a T.
   *
   * @return an {@link OffsetDateTime}, or a {@link LocalDateTime} if the text has no offset
   */
  public static Temporal parseTimestamp(String text) {
    Matcher usual = USUAL_TIMESTAMP.matcher(text);
    if (usual.matches()) {
      IntUnaryOperator part =
          group -> Integer.parseInt(text, usual.start(group), usual.end(group), 10);
      return LocalDateTime.of(
              part.applyAsInt(1),
              part.applyAsInt(2),
              part.applyAsInt(3),
              part.applyAsInt(4),
              part.applyAsInt(5),
              part.applyAsInt(6),
              part.applyAsInt(7) * NANOS_PER_MILLI)
          .atOffset(ZoneOffset.of(usual.group(8)));
    }
    String iso = text.indexOf(':') < 0 ? text + "T00:00" : text.replace(' ', 'T');
    return (Temporal) TIMESTAMP_PARSER.parseBest(iso, OffsetDateTime::from, LocalDateTime::from);
  }
}
