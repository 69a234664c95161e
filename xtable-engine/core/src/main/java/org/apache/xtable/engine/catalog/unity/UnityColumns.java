package org.apache.xtable.engine.catalog.unity;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.catalog.ColumnTypes;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.MirrorDescription;

/** A mirror's columns in Unity Catalog's two APIs, with the comments that only its entry has. */
final class UnityColumns {
  private static final Map<String, String> DELTA_API_KEYS =
      Map.of(
          "elementType", "element-type",
          "containsNull", "contains-null",
          "keyType", "key-type",
          "valueType", "value-type",
          "valueContainsNull", "value-contains-null");

  private final List<Field> columns = new ArrayList<>();
  private final List<String> partitionColumns;
  private final JsonNode stored;

  UnityColumns(MirrorDescription mirror, JsonNode entry) {
    this.partitionColumns = mirror.partitionColumns();
    this.stored = entry.path("columns");
    Map<String, String> comments = new HashMap<>();
    stored.forEach(
        column -> comments.put(column.path("name").asText(), column.path("comment").textValue()));
    for (Field column : mirror.columns()) {
      columns.add(column.withComment(column.comment().orElse(comments.get(column.name()))));
    }
  }

  boolean areInEntry() {
    return essentials(forTablesApi()).equals(essentials(stored));
  }

  /** Leaves out the fields that servers spell in their own ways. */
  private static List<List<JsonNode>> essentials(JsonNode columns) {
    return columns
        .valueStream()
        .sorted(Comparator.comparingInt(column -> column.path("position").asInt()))
        .map(
            column -> {
              JsonNode type = Json.parse(column.path("type_json").asText("{}")).path("type");
              type.findParents("metadata")
                  .forEach(field -> ((ObjectNode) field).remove("metadata"));
              return List.of(
                  column.path("name"),
                  type,
                  JsonNodeFactory.instance.textNode(column.path("comment").asText("")),
                  JsonNodeFactory.instance.booleanNode(column.path("nullable").asBoolean(true)),
                  JsonNodeFactory.instance.numberNode(column.path("partition_index").asInt(-1)));
            })
        .collect(toList());
  }

  ArrayNode forTablesApi() {
    ArrayNode array = JsonNodeFactory.instance.arrayNode();
    for (Field field : columns) {
      DataType type = field.type();
      boolean hasNoZone = type.kind() == DataType.Kind.TIMESTAMP_NTZ;
      ObjectNode column =
          Json.object()
              .put("name", field.name())
              .put("position", array.size())
              .put("nullable", field.nullable())
              .put("type_name", type.kind() == DataType.Kind.LIST ? "ARRAY" : type.kind().name())
              .put("type_text", hasNoZone ? "timestamp_ntz" : ColumnTypes.sqlName(type))
              .put("type_json", Json.write(ColumnTypes.sparkField(field)));
      if (type.kind() == DataType.Kind.DECIMAL) {
        column.put("type_precision", type.precision()).put("type_scale", type.scale());
      }
      if (partitionColumns.contains(field.name())) {
        column.put("partition_index", partitionColumns.indexOf(field.name()));
      }
      field.comment().ifPresent(comment -> column.put("comment", comment));
      array.add(column);
    }
    return array;
  }

  ArrayNode asDeltaApiUpdates() {
    ObjectNode schema = ColumnTypes.sparkStruct(columns);
    DELTA_API_KEYS.forEach(
        (key, renamed) -> {
          while (schema.findParent(key) != null) {
            ObjectNode type = schema.findParent(key);
            type.set(renamed, type.remove(key));
          }
        });
    ArrayNode updates = JsonNodeFactory.instance.arrayNode();
    updates.addObject().put("action", "set-columns").set("columns", schema);
    partitionColumns.forEach(
        updates.addObject().put("action", "set-partition-columns").putArray("partition-columns")
            ::add);
    return updates;
  }
}
