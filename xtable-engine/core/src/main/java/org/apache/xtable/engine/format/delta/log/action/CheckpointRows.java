package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;

/** Converts between a checkpoint's rows and the JSON that the same actions have in a commit. */
public final class CheckpointRows {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private CheckpointRows() {}

  static JsonNode toJson(Group group) {
    GroupType type = group.getType();
    if (isList(type)) {
      ArrayNode array = NODES.arrayNode();
      for (int i = 0; i < group.getFieldRepetitionCount(0); i++) {
        boolean isBare = type.getType(0).isPrimitive();
        array.add(isBare ? value(group, 0, i) : value(group.getGroup(0, i), 0, 0));
      }
      return array;
    }
    ObjectNode object = NODES.objectNode();
    if (isMap(type)) {
      for (int i = 0; i < group.getFieldRepetitionCount(0); i++) {
        Group entry = group.getGroup(0, i);
        object.set(entry.getString(0, 0), value(entry, 1, 0));
      }
      return object;
    }
    for (int field = 0; field < type.getFieldCount(); field++) {
      if (group.getFieldRepetitionCount(field) > 0) {
        object.set(type.getFieldName(field), value(group, field, 0));
      }
    }
    return object;
  }

  private static JsonNode value(Group parent, int field, int index) {
    if (parent.getFieldRepetitionCount(field) == 0) {
      return NODES.nullNode();
    }
    Type type = parent.getType().getType(field);
    if (!type.isPrimitive()) {
      return toJson(parent.getGroup(field, index));
    }
    switch (type.asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN:
        return NODES.booleanNode(parent.getBoolean(field, index));
      case INT32:
        return NODES.numberNode(parent.getInteger(field, index));
      case INT64:
        return NODES.numberNode(parent.getLong(field, index));
      default:
        return NODES.textNode(parent.getValueToString(field, index));
    }
  }

  /** An action as a row, with each of its fields for which the schema has a column. */
  public static Group toRow(Action action, GroupType schema) {
    Group row = new SimpleGroup(schema);
    fill(row, action.toRow());
    return row;
  }

  private static void fill(Group group, JsonNode json) {
    GroupType type = group.getType();
    if (isList(type)) {
      json.forEach(element -> set(group.addGroup(0), 0, element));
    } else if (isMap(type)) {
      json.forEachEntry((key, value) -> set(group.addGroup(0).append("key", key), 1, value));
    } else {
      for (int field = 0; field < type.getFieldCount(); field++) {
        set(group, field, json.path(type.getFieldName(field)));
      }
    }
  }

  private static void set(Group parent, int field, JsonNode value) {
    if (value.isNull() || value.isMissingNode()) {
      return;
    }
    Type type = parent.getType().getType(field);
    if (!type.isPrimitive()) {
      fill(parent.addGroup(field), value);
      return;
    }
    switch (type.asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN:
        parent.add(field, value.asBoolean());
        break;
      case INT32:
        parent.add(field, value.asInt());
        break;
      case INT64:
        parent.add(field, value.asLong());
        break;
      default:
        parent.add(field, value.asText());
    }
  }

  private static boolean isList(GroupType type) {
    return type.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation;
  }

  private static boolean isMap(GroupType type) {
    return type.getLogicalTypeAnnotation() instanceof MapLogicalTypeAnnotation
        || type.getLogicalTypeAnnotation() instanceof MapKeyValueTypeAnnotation;
  }
}
