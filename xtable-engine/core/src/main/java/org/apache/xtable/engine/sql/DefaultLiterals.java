package org.apache.xtable.engine.sql;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Value;

/** Reads a column's {@code EXISTS_DEFAULT}, which is a constant as Spark prints it in SQL. */
final class DefaultLiterals {
  private static final Pattern NULL = Pattern.compile("(?is)NULL|CAST\\(NULL AS .*");
  private static final Pattern CAST = Pattern.compile("(?is)CAST\\((.*) AS ([\\w(), ]+)\\)");
  private static final Pattern NUMBER =
      Pattern.compile("(?i)(-?\\d+(?:\\.\\d+)?(?:E-?\\d{1,3})?)(Y|S|L|BD|D)?");

  /** Spark escapes only these two characters as it prints. */
  private static final Pattern QUOTED =
      Pattern.compile("(?s)([A-Za-z_]*) ?'((?:[^'\\\\]++|\\\\['\\\\])*+)'");

  private DefaultLiterals() {}

  static boolean isNull(String sql) {
    return NULL.matcher(sql).matches();
  }

  /** Empty for a nested value, an expression, or a timestamp that goes by each session's zone. */
  static Optional<Value> parse(String sql, DataType type) {
    Matcher cast = CAST.matcher(sql);
    boolean isCast = cast.matches();
    if (!type.isScalar() || (isCast && !isNameOf(cast.group(2), type))) {
      return Optional.empty();
    }
    String literal = isCast ? cast.group(1) : sql;
    Matcher quoted = QUOTED.matcher(literal);
    Matcher number = NUMBER.matcher(literal);
    try {
      if (quoted.matches()) {
        return ofQuoted(
            quoted.group(1).toUpperCase(Locale.ROOT),
            quoted.group(2).replaceAll("\\\\(.)", "$1"),
            type,
            isCast);
      }
      if (number.matches()) {
        return ofNumber(number.group(1), String.valueOf(number.group(2)), type);
      }
      return type.kind() == Kind.BOOLEAN && literal.matches("(?i)true|false")
          ? cast(literal, type)
          : Optional.empty();
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException notOfTheType) {
      return Optional.empty();
    }
  }

  private static boolean isNameOf(String sqlType, DataType type) {
    String name =
        sqlType
            .toLowerCase(Locale.ROOT)
            .replace("tinyint", "byte")
            .replace("smallint", "short")
            .replace("bigint", "long")
            .replaceFirst("^int$", "integer");
    return SqlTypes.parse(name).filter(type::equals).isPresent();
  }

  private static Optional<Value> ofQuoted(
      String prefix, String text, DataType type, boolean isCast) {
    switch (type.kind()) {
      case STRING:
        return prefix.isEmpty() ? Optional.of(Value.ofString(text)) : Optional.empty();
      case BINARY:
        return prefix.equals("X") && text.matches("(\\p{XDigit}{2})*+")
            ? Optional.of(Value.ofBytes(fromHex(text)))
            : Optional.empty();
      case FLOAT:
      case DOUBLE:
        return isCast && prefix.isEmpty() ? cast(text, type) : Optional.empty();
      case DATE:
      case TIMESTAMP_NTZ:
        return prefix.equals(type.kind().name()) ? cast(text, type) : Optional.empty();
      case TIMESTAMP:
        return prefix.equals("TIMESTAMP") && SqlCasts.parseTimestamp(text) instanceof OffsetDateTime
            ? cast(text, type)
            : Optional.empty();
      default:
        return Optional.empty();
    }
  }

  private static byte[] fromHex(String digits) {
    byte[] bytes = new byte[digits.length() / 2];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = new BigInteger(digits.substring(2 * i, 2 * i + 2), 16).byteValue();
    }
    return bytes;
  }

  /** Takes a number of another type only where a cast has nothing to round. */
  private static Optional<Value> ofNumber(String digits, String suffix, DataType type) {
    boolean isDouble = suffix.equalsIgnoreCase("D");
    switch (type.kind()) {
      case BYTE:
      case SHORT:
      case INT:
      case LONG:
      case FLOAT:
        return isDouble ? Optional.empty() : cast(digits, type);
      case DECIMAL:
        return isDouble || new BigDecimal(digits).scale() > type.scale()
            ? Optional.empty()
            : cast(digits, type);
      case DOUBLE:
        return cast(digits, type);
      default:
        return Optional.empty();
    }
  }

  private static Optional<Value> cast(String text, DataType type) {
    return Optional.of(SqlCasts.cast(type, text, ZoneOffset.UTC));
  }
}
