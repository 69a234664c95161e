package org.apache.xtable.engine.format.delta.target;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.xtable.engine.format.delta.log.ColumnMapping;
import org.apache.xtable.engine.format.delta.log.action.Metadata;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.sql.SqlTypes;

/** Writes a layout's schema as Delta's JSON. */
final class DeltaSchemaWriter {
  private static final String TYPE_CHANGES_KEY = "delta.typeChanges";

  private final DeltaLayout layout;
  private final Map<ColumnPath, Set<DataType>> narrowerTypes;
  private int highestId;

  /** Takes, for each column, the narrower types with which live files store it. */
  DeltaSchemaWriter(DeltaLayout layout, Map<ColumnPath, Set<DataType>> narrowerTypes) {
    this.layout = layout;
    this.narrowerTypes = narrowerTypes;
    this.highestId =
        layout.schema().allFields().values().stream()
            .flatMap(field -> field.id().stream())
            .max(Integer::compare)
            .orElse(0);
  }

  String write() {
    return Json.write(struct(ColumnPath.ROOT, layout.schema().fields()));
  }

  /** The highest column id that {@link #write} used. */
  int highestId() {
    return highestId;
  }

  private ObjectNode struct(ColumnPath parent, List<Field> fields) {
    ObjectNode struct = Json.object().put("type", "struct");
    ArrayNode array = struct.putArray("fields");
    for (Field field : fields) {
      ObjectNode metadata = Json.object();
      field.comment().ifPresent(comment -> metadata.put("comment", comment));
      if (layout.mapping() != ColumnMapping.NONE) {
        metadata
            .put(ColumnMapping.ID_KEY, field.id().orElseGet(() -> ++highestId))
            .put(ColumnMapping.PHYSICAL_NAME_KEY, layout.physicalName(field));
      }
      ObjectNode json = array.addObject().put("name", field.name());
      json.set("type", type(parent.child(field.name()), field.type(), metadata, ColumnPath.ROOT));
      json.put("nullable", field.nullable()).set("metadata", metadata);
    }
    return struct;
  }

  /** A type change is recorded on the nearest struct field, with the path from there. */
  private JsonNode type(
      ColumnPath path, DataType type, ObjectNode fieldMetadata, ColumnPath fieldPath) {
    Function<Field, JsonNode> part =
        child ->
            type(
                path.child(child.name()),
                child.type(),
                fieldMetadata,
                fieldPath.child(child.name()));
    switch (type.kind()) {
      case STRUCT:
        return struct(path, type.children());
      case LIST:
        ObjectNode list = Json.object().put("type", "array");
        list.set("elementType", part.apply(type.children().get(0)));
        return list.put("containsNull", type.children().get(0).nullable());
      case MAP:
        ObjectNode map = Json.object().put("type", "map");
        map.set("keyType", part.apply(type.children().get(0)));
        map.set("valueType", part.apply(type.children().get(1)));
        return map.put("valueContainsNull", type.children().get(1).nullable());
      default:
        for (DataType narrower : narrowerTypes.getOrDefault(path, Set.of())) {
          ObjectNode change = fieldMetadata.withArrayProperty(TYPE_CHANGES_KEY).addObject();
          change.put("fromType", SqlTypes.name(narrower)).put("toType", SqlTypes.name(type));
          if (!fieldPath.equals(ColumnPath.ROOT)) {
            change.put("fieldPath", fieldPath.toString());
          }
        }
        return JsonNodeFactory.instance.textNode(SqlTypes.name(type));
    }
  }

  /** Whether a mirror has the schema that a layout would write, leaving type changes aside. */
  static boolean isSchemaOf(DeltaLayout layout, Metadata mirror) {
    JsonNode stored = Json.parse(mirror.schema());
    stored
        .findParents(TYPE_CHANGES_KEY)
        .forEach(metadata -> ((ObjectNode) metadata).remove(TYPE_CHANGES_KEY));
    return stored.equals(Json.parse(new DeltaSchemaWriter(layout, Map.of()).write()));
  }
}
