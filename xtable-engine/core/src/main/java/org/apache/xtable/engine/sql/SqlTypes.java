package org.apache.xtable.engine.sql;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;

/** The names of primitive types in the JSON of a schema. */
public final class SqlTypes {
  private static final Pattern DECIMAL =
      Pattern.compile("decimal\\(\\s*(\\d+)\\s*,\\s*(\\d+)\\s*\\)");
  private static final Map<Kind, String> NAMES =
      Map.ofEntries(
          Map.entry(Kind.BOOLEAN, "boolean"),
          Map.entry(Kind.BYTE, "byte"),
          Map.entry(Kind.SHORT, "short"),
          Map.entry(Kind.INT, "integer"),
          Map.entry(Kind.LONG, "long"),
          Map.entry(Kind.FLOAT, "float"),
          Map.entry(Kind.DOUBLE, "double"),
          Map.entry(Kind.STRING, "string"),
          Map.entry(Kind.BINARY, "binary"),
          Map.entry(Kind.DATE, "date"),
          Map.entry(Kind.TIMESTAMP, "timestamp"),
          Map.entry(Kind.TIMESTAMP_NTZ, "timestamp_ntz"),
          Map.entry(Kind.VARIANT, "variant"));

  private SqlTypes() {}

  public static Optional<DataType> parse(String name) {
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      return Optional.of(
          DataType.decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2))));
    }
    return NAMES.entrySet().stream()
        .filter(entry -> entry.getValue().equals(name))
        .findFirst()
        .map(entry -> DataType.of(entry.getKey()));
  }

  public static String name(DataType type) {
    if (type.kind() == Kind.DECIMAL) {
      return "decimal(" + type.precision() + "," + type.scale() + ")";
    }
    return requireNonNull(NAMES.get(type.kind() == Kind.FIXED ? Kind.BINARY : type.kind()));
  }
}
