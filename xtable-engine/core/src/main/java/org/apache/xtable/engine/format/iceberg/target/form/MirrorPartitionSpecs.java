package org.apache.xtable.engine.format.iceberg.target.form;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.spi.Json;

/** A mirror's partition specs. */
public final class MirrorPartitionSpecs {
  private static final int FIRST_FIELD_ID = 1000;

  private MirrorPartitionSpecs() {}

  /** Builds a spec. A field that one of the earlier specs has keeps its id and name. */
  public static PartitionSpec of(
      List<PartitionField> partitioning, MirrorSchema schema, List<PartitionSpec> earlier) {
    List<org.apache.iceberg.PartitionField> known =
        earlier.stream().flatMap(spec -> spec.fields().stream()).collect(toList());
    int nextId = known.stream().mapToInt(field -> field.fieldId() + 1).max().orElse(FIRST_FIELD_ID);
    ObjectNode json = Json.object().put("spec-id", 0);
    ArrayNode fields = json.putArray("fields");
    for (PartitionField field : partitioning) {
      int sourceId = schema.id(field.column());
      String transform = field.transform().name().toLowerCase(Locale.ROOT);
      Optional<org.apache.iceberg.PartitionField> same =
          known.stream()
              .filter(other -> other.sourceId() == sourceId)
              .filter(other -> other.transform().toString().equals(transform))
              .findFirst();
      ObjectNode entry = fields.addObject().put("source-id", sourceId).put("transform", transform);
      if (same.isPresent()) {
        entry.put("field-id", same.get().fieldId()).put("name", same.get().name());
      } else {
        entry.put("field-id", nextId++).put("name", name(field, transform, schema.schema()));
      }
    }
    return PartitionSpecParser.fromJson(schema.schema(), json);
  }

  private static String name(PartitionField field, String transform, Schema schema) {
    if (field.transform() == PartitionField.Transform.IDENTITY) {
      return field.column().toString();
    }
    String name = field.column() + "_" + transform;
    return schema.findField(name) == null ? name : name + "_partition";
  }

  /** Whether readers can still bind every spec of a table once it has a new schema. */
  public static boolean allFit(TableMetadata table, Schema schema) {
    return table.specs().stream()
        .flatMap(spec -> spec.fields().stream())
        .allMatch(
            field -> {
              Types.NestedField sameName = schema.findField(field.name());
              Type before = table.schema().findType(field.sourceId());
              return before.equals(schema.findType(field.sourceId()))
                  && (sameName == null || sameName.fieldId() == field.sourceId());
            });
  }
}
