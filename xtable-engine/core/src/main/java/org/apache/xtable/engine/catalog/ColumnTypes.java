package org.apache.xtable.engine.catalog;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.spi.Json;

/** Column types, as Hive's text and as Spark's JSON. */
public final class ColumnTypes {
  private ColumnTypes() {}

  /** Hive has no variants, so it gets the struct in which files hold one. */
  public static String hiveName(DataType type) {
    return name(type, "struct<metadata:binary,value:binary>");
  }

  /** As Hive's, but for a catalog that has variants. */
  public static String sqlName(DataType type) {
    return name(type, "variant");
  }

  /** Hive cannot quote a field's name within a type, so special characters become underscores. */
  private static String name(DataType type, String variant) {
    List<Field> children = type.children();
    switch (type.kind()) {
      case BYTE:
        return "tinyint";
      case SHORT:
        return "smallint";
      case LONG:
        return "bigint";
      case FIXED:
        return "binary";
      case TIMESTAMP_NTZ:
        return "timestamp";
      case VARIANT:
        return variant;
      case LIST:
        return "array<" + name(children.get(0).type(), variant) + ">";
      case MAP:
        return children.stream()
            .map(part -> name(part.type(), variant))
            .collect(joining(",", "map<", ">"));
      case STRUCT:
        return children.stream()
            .map(
                field ->
                    field.name().replaceAll("\\W|^(?=\\d)", "_")
                        + ":"
                        + name(field.type(), variant))
            .collect(joining(",", "struct<", ">"));
      default:
        return type.toString();
    }
  }

  public static ObjectNode sparkStruct(List<Field> fields) {
    ObjectNode struct = Json.object().put("type", "struct");
    fields.stream().map(ColumnTypes::sparkField).forEach(struct.putArray("fields")::add);
    return struct;
  }

  public static ObjectNode sparkField(Field field) {
    ObjectNode json = Json.object().put("name", field.name());
    json.set("type", sparkType(field.type()));
    ObjectNode metadata = json.put("nullable", field.nullable()).putObject("metadata");
    field.comment().ifPresent(comment -> metadata.put("comment", comment));
    return json;
  }

  private static JsonNode sparkType(DataType type) {
    List<Field> children = type.children();
    switch (type.kind()) {
      case INT:
        return JsonNodeFactory.instance.textNode("integer");
      case FIXED:
        return JsonNodeFactory.instance.textNode("binary");
      case LIST:
        return Json.object()
            .put("type", "array")
            .put("containsNull", children.get(0).nullable())
            .set("elementType", sparkType(children.get(0).type()));
      case MAP:
        return Json.object()
            .put("type", "map")
            .put("valueContainsNull", children.get(1).nullable())
            .<ObjectNode>set("keyType", sparkType(children.get(0).type()))
            .set("valueType", sparkType(children.get(1).type()));
      case STRUCT:
        return sparkStruct(children);
      default:
        return JsonNodeFactory.instance.textNode(type.toString());
    }
  }
}
