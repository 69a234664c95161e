package org.apache.xtable.engine.format.paimon.table;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.auto.value.AutoValue;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.spi.Json;
import org.jspecify.annotations.Nullable;

/** A field with its Paimon type, which says more than the model's: a length, or a precision. */
@AutoValue
public abstract class Column implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The length of a {@code STRING} or {@code BYTES}. */
  public static final int UNLIMITED = Integer.MAX_VALUE;

  /** A timestamp of up to this many digits is stored in milliseconds. */
  public static final int MILLISECOND_DIGITS = 3;

  private static final int MICROSECOND_DIGITS = 6;
  private static final int DEFAULT_DECIMAL_DIGITS = 10;

  // Paimon's SpecialFields numbers the parts of lists and maps from these.
  private static final int PART_ID_BASE = Integer.MAX_VALUE / 4;
  private static final int PART_IDS_PER_FIELD = 1024;

  private static final String NOT_NULL = " NOT NULL";
  private static final Pattern SCALAR =
      Pattern.compile("([A-Z]+)(?:\\((\\d{1,10})(?:, ?(\\d{1,2}))?\\))?( WITH LOCAL TIME ZONE)?");
  private static final Map<String, Kind> KINDS =
      Map.ofEntries(
          Map.entry("BOOLEAN", Kind.BOOLEAN),
          Map.entry("TINYINT", Kind.BYTE),
          Map.entry("SMALLINT", Kind.SHORT),
          Map.entry("INT", Kind.INT),
          Map.entry("BIGINT", Kind.LONG),
          Map.entry("FLOAT", Kind.FLOAT),
          Map.entry("DOUBLE", Kind.DOUBLE),
          Map.entry("DECIMAL", Kind.DECIMAL),
          Map.entry("CHAR", Kind.STRING),
          Map.entry("VARCHAR", Kind.STRING),
          Map.entry("STRING", Kind.STRING),
          Map.entry("BINARY", Kind.BINARY),
          Map.entry("VARBINARY", Kind.BINARY),
          Map.entry("BYTES", Kind.BINARY),
          Map.entry("DATE", Kind.DATE),
          Map.entry("TIMESTAMP", Kind.TIMESTAMP_NTZ));

  /** The columns that a primary-key table's files have beside the table's. */
  public static final Column SEQUENCE_NUMBER =
      scalar(Integer.MAX_VALUE - 1, "_SEQUENCE_NUMBER", "BIGINT", false);

  public static final Column VALUE_KIND =
      scalar(Integer.MAX_VALUE - 2, "_VALUE_KIND", "TINYINT", false);

  static List<Column> parseAll(JsonNode struct) {
    return Json.required(struct, "fields").valueStream().map(Column::parse).collect(toList());
  }

  private static Column parse(JsonNode field) {
    int id = Json.required(field, "id").asInt();
    return parse(id, Json.required(field, "name").asText(), Json.required(field, "type"), id, 1)
        .toBuilder()
        .comment(field.path("description").textValue())
        .build();
  }

  private static Column parse(int id, String name, JsonNode type, int fieldId, int depth) {
    String declared = (type.isTextual() ? type : Json.required(type, "type")).asText();
    String text = declared.replace(NOT_NULL, "");
    Column column = scalar(id, name, text, !declared.contains(NOT_NULL));
    int offset = fieldId * PART_IDS_PER_FIELD + depth;
    BiFunction<String, String, Column> part =
        (role, key) ->
            parse(
                PART_ID_BASE + (role.equals(Field.KEY) ? -offset : offset),
                role,
                Json.required(type, key),
                fieldId,
                depth + 1);
    switch (text) {
      case "ROW":
        return column.nested(Kind.STRUCT, parseAll(type));
      case "ARRAY":
        return column.nested(Kind.LIST, List.of(part.apply(Field.ELEMENT, "element")));
      case "MAP":
        return column.map(part.apply(Field.KEY, "key"), part.apply(Field.VALUE, "value"));
      case "MULTISET":
        return column.map(
            part.apply(Field.KEY, "element"),
            scalar(PART_ID_BASE + offset, Field.VALUE, "INT", false));
      default:
        return column;
    }
  }

  private static Column scalar(int id, String name, String type, boolean nullable) {
    Builder column =
        new AutoValue_Column.Builder()
            .id(id)
            .name(name)
            .typeName(type)
            .nullable(nullable)
            .kind(Kind.STRING)
            .isSupported(false)
            .size(0)
            .scale(0)
            .children(List.of());
    Matcher parts = SCALAR.matcher(type);
    Kind kind = parts.matches() ? KINDS.get(parts.group(1)) : null;
    if (kind == null) {
      return column.build();
    }
    int size =
        parts.group(2) == null
            ? defaultSize(parts.group(1))
            : (int) Math.min(UNLIMITED, Long.parseLong(parts.group(2)));
    return column
        .kind(parts.group(4) == null ? kind : Kind.TIMESTAMP)
        // Mirrors have no nanoseconds, and could not read Paimon's INT96 as a number of them.
        .isSupported(kind != Kind.TIMESTAMP_NTZ || size <= MICROSECOND_DIGITS)
        .size(size)
        .scale(parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)))
        .build();
  }

  private static int defaultSize(String type) {
    switch (type) {
      case "STRING":
      case "BYTES":
        return UNLIMITED;
      case "TIMESTAMP":
        return MICROSECOND_DIGITS;
      case "DECIMAL":
        return DEFAULT_DECIMAL_DIGITS;
      default:
        return 1;
    }
  }

  private Column nested(Kind kind, List<Column> children) {
    return toBuilder().kind(kind).isSupported(true).children(children).build();
  }

  /** Paimon's Parquet files cannot hold a null key, whatever the type says. */
  private Column map(Column key, Column value) {
    return nested(Kind.MAP, List.of(key.toBuilder().nullable(false).build(), value));
  }

  /** The column of a list that has this id. */
  public static Optional<Column> withId(List<Column> columns, int id) {
    return columns.stream().filter(column -> column.id() == id).findFirst();
  }

  public abstract int id();

  public abstract String name();

  /** As Paimon spells it, without the types of its children. */
  public abstract String typeName();

  public abstract Kind kind();

  /** If not, the kind means nothing. */
  public abstract boolean isSupported();

  /** A length, or a number of digits. */
  public abstract int size();

  public abstract int scale();

  public abstract boolean nullable();

  public abstract List<Column> children();

  abstract @Nullable String comment();

  abstract Builder toBuilder();

  public Column withChildren(List<Column> children) {
    return toBuilder().children(children).build();
  }

  public Column withNullable(boolean nullable) {
    return toBuilder().nullable(nullable).build();
  }

  /** The same column under an id that no schema has, so that it is read from no file. */
  public Column inNoFile() {
    return toBuilder().id(-1).build();
  }

  /** Whether a cast to this type fills short values up to its length. */
  public boolean isPadded() {
    return typeName().startsWith("CHAR") || typeName().startsWith("BINARY");
  }

  /** The ids and types of this column and of those below it, and no names. */
  public String shape() {
    return id() + " " + typeName() + children().stream().map(Column::shape).collect(toList());
  }

  /** The model's field, under its own name only. */
  public Field toField() {
    DataType type;
    List<Field> parts = children().stream().map(Column::toField).collect(toList());
    if (!isSupported()) {
      type = DataType.unsupported(typeName());
    } else if (kind() == Kind.DECIMAL) {
      type = DataType.decimal(size(), scale());
    } else {
      type = DataType.of(kind()).withChildren(parts);
    }
    return Field.of(name(), type, nullable()).withId(id()).withComment(comment());
  }

  @AutoValue.Builder
  abstract static class Builder {
    abstract Builder id(int id);

    abstract Builder name(String name);

    abstract Builder typeName(String typeName);

    abstract Builder kind(Kind kind);

    abstract Builder isSupported(boolean isSupported);

    abstract Builder size(int size);

    abstract Builder scale(int scale);

    abstract Builder nullable(boolean nullable);

    abstract Builder children(List<Column> children);

    abstract Builder comment(@Nullable String comment);

    abstract Column build();
  }
}
