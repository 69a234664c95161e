package org.apache.xtable.engine.format.delta.read;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.xtable.engine.format.delta.log.ColumnMapping;
import org.apache.xtable.engine.format.delta.log.DeltaHolds;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.log.action.Metadata;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TableSchema.Drift;
import org.apache.xtable.engine.model.TableSchema.Lookup;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.sql.SchemaJson;
import org.jspecify.annotations.Nullable;

/** Reads a Delta table's definition into the model. */
public final class DeltaSchemaReader {
  private static final Set<String> UNSORTABLE_TYPES = Set.of("void", "variant");

  private final ColumnMapping mapping;
  private final Set<Drift> drift = EnumSet.noneOf(Drift.class);

  private DeltaSchemaReader(ColumnMapping mapping) {
    this.mapping = mapping;
  }

  public static TableDefinition read(DeltaSnapshot snapshot) {
    String provider = snapshot.metadata().fileFormat();
    if (!provider.equalsIgnoreCase("parquet")) {
      throw Holds.NOT_PARQUET.held(provider);
    }
    DeltaSchemaReader reader = new DeltaSchemaReader(ColumnMapping.of(snapshot));
    JsonNode struct = Json.parse(snapshot.metadata().schema());
    List<Field> fields = SchemaJson.fields(struct, reader::identified);
    if (fields.isEmpty()) {
      throw DeltaHolds.NO_COLUMNS.held();
    }
    Lookup lookup = reader.mapping == ColumnMapping.ID ? Lookup.BY_ID : Lookup.BY_NAME;
    TableSchema schema = new TableSchema(fields, lookup, reader.drift);
    List<PartitionField> partitioning =
        snapshot.metadata().partitionColumns().stream()
            .map(name -> partitionField(fields, name))
            .collect(toList());
    return TableDefinition.of(schema, partitioning, partitioning.isEmpty());
  }

  /**
   * The top-level columns by which rows can be sorted. Works on a schema that no mirror can have.
   */
  public static Stream<String> sortableColumns(Metadata metadata) {
    return Json.parse(metadata.schema())
        .path("fields")
        .valueStream()
        .filter(field -> field.path("type").isTextual())
        .filter(field -> !UNSORTABLE_TYPES.contains(field.path("type").asText()))
        .map(field -> field.path("name").asText());
  }

  private static PartitionField partitionField(List<Field> fields, String name) {
    return fields.stream()
        .filter(field -> field.name().equalsIgnoreCase(name))
        .findFirst()
        .map(field -> PartitionField.identity(ColumnPath.of(field.name())))
        .orElseThrow(() -> DeltaHolds.PARTITION_NOT_IN_SCHEMA.held(name));
  }

  /** Adds what Delta keeps in a field's metadata. */
  private Field identified(Field field, JsonNode metadata) {
    if (metadata.has("delta.typeChanges")) {
      drift.add(Drift.TYPES);
    }
    String storedName =
        mapping == ColumnMapping.NONE
            ? field.name()
            : Json.required(metadata, ColumnMapping.PHYSICAL_NAME_KEY).asText();
    String idKey = mapping == ColumnMapping.NONE ? "parquet.field.id" : ColumnMapping.ID_KEY;
    return withNumberedParts(field, metadata.path("delta.columnMapping.nested.ids"), storedName)
        .withId(id(metadata.path(idKey)))
        .withStoredNames(List.of(storedName));
  }

  /** Tables that keep Iceberg compatibility also number the parts of their lists and maps. */
  private static Field withNumberedParts(Field field, JsonNode nestedIds, String key) {
    if (!field.type().isCollection()) {
      return field;
    }
    List<Field> parts = new ArrayList<>();
    for (Field part : field.type().children()) {
      String partKey = key + "." + part.name();
      parts.add(withNumberedParts(part, nestedIds, partKey).withId(id(nestedIds.path(partKey))));
    }
    return field.withType(field.type().withChildren(parts));
  }

  private static @Nullable Integer id(JsonNode json) {
    return json.isIntegralNumber() ? json.asInt() : null;
  }
}
