package org.apache.xtable.engine.sql;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.spi.Json;

/** Reads the JSON in which Spark writes a schema. */
public final class SchemaJson {
  private final BiFunction<Field, JsonNode, Field> finisher;

  private SchemaJson(BiFunction<Field, JsonNode, Field> finisher) {
    this.finisher = finisher;
  }

  /**
   * The fields of a struct, less those of type void, which hold nothing.
   *
   * @param finisher gets each field of a struct, at any depth, with its metadata
   */
  public static List<Field> fields(JsonNode struct, BiFunction<Field, JsonNode, Field> finisher) {
    return new SchemaJson(finisher).fields(ColumnPath.ROOT, struct);
  }

  private List<Field> fields(ColumnPath parent, JsonNode struct) {
    return struct
        .path("fields")
        .valueStream()
        .filter(field -> !field.path("type").asText().equals("void"))
        .map(field -> finisher.apply(field(parent, field), field.path("metadata")))
        .collect(toList());
  }

  private Field field(ColumnPath parent, JsonNode json) {
    String name = Json.required(json, "name").asText();
    JsonNode metadata = json.path("metadata");
    DataType type = type(parent.child(name), Json.required(json, "type"));
    Field field =
        Field.of(name, type, json.path("nullable").asBoolean(true))
            .withComment(metadata.path("comment").textValue());
    String existsDefault = metadata.path("EXISTS_DEFAULT").asText("NULL");
    if (!DefaultLiterals.isNull(existsDefault)) {
      // Below the top level, Spark shows the default only with its vectorized reader turned off.
      field =
          field.withDefault(
              DefaultLiterals.parse(existsDefault, type)
                  .filter(value -> parent.equals(ColumnPath.ROOT))
                  .orElse(null));
    }
    return CharWidths.apply(
        metadata.path("__CHAR_VARCHAR_TYPE_STRING").asText(), parent.child(name), field);
  }

  private DataType type(ColumnPath path, JsonNode json) {
    if (json.isTextual()) {
      return SqlTypes.parse(json.asText())
          .orElseThrow(() -> Holds.UNSUPPORTED_TYPE.held(path, json.asText()));
    }
    switch (json.path("type").asText()) {
      case "struct":
        return DataType.struct(fields(path, json));
      case "array":
        return DataType.list(part(path, json, Field.ELEMENT));
      case "map":
        return DataType.map(part(path, json, Field.KEY), part(path, json, Field.VALUE));
      default:
        throw Holds.UNSUPPORTED_TYPE.held(path, json.path("type").asText());
    }
  }

  /** A list's element, or a map's key or value. */
  private Field part(ColumnPath parent, JsonNode json, String name) {
    DataType type = type(parent.child(name), Json.required(json, name + "Type"));
    String nullKey = name.equals(Field.ELEMENT) ? "containsNull" : "valueContainsNull";
    return Field.of(name, type, !name.equals(Field.KEY) && json.path(nullKey).asBoolean(true));
  }
}
