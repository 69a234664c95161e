package org.apache.xtable.engine.format.iceberg;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.HeldException;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TableSchema.Drift;
import org.jspecify.annotations.Nullable;

/** Reads one of an Iceberg table's schemas into the model. */
final class IcebergSchemaReader {
  private static final int MAX_FORMAT_VERSION = 3;

  private final Optional<NameMapping> nameMapping;
  private final Map<Integer, ColumnPath> paths = new HashMap<>();
  private final TableDefinition definition;

  IcebergSchemaReader(TableMetadata metadata, Schema schema) {
    if (metadata.formatVersion() > MAX_FORMAT_VERSION) {
      throw new HeldException(
          "The table has Iceberg format version "
              + metadata.formatVersion()
              + ", which this release does not know.",
          "Upgrade the bundle.");
    }
    this.nameMapping =
        Optional.ofNullable(metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
            .map(NameMappingParser::fromJson);
    TableSchema tableSchema =
        new TableSchema(
            fields(ColumnPath.ROOT, schema.columns()),
            TableSchema.Lookup.BY_ID,
            drift(metadata, schema));
    // A name mapping shows that files were imported, and those may lack their partition columns.
    this.definition =
        new TableDefinition(
            tableSchema,
            new ArrayList<>(identityFields(metadata.spec()).values()),
            nameMapping.isEmpty());
  }

  TableDefinition definition() {
    return definition;
  }

  /**
   * A spec's identity fields, by their place in it. No other format has the other transforms, and
   * the statistics of their columns skip files as well as they do.
   */
  Map<Integer, PartitionField> identityFields(PartitionSpec spec) {
    Map<Integer, PartitionField> fields = new TreeMap<>();
    for (int i = 0; i < spec.fields().size(); i++) {
      ColumnPath column = paths.get(spec.fields().get(i).sourceId());
      if (column != null && spec.fields().get(i).transform().isIdentity()) {
        fields.put(i, PartitionField.identity(column));
      }
    }
    return fields;
  }

  private List<Field> fields(ColumnPath parent, List<Types.NestedField> fields) {
    return fields.stream().map(field -> field(parent.child(field.name()), field)).collect(toList());
  }

  private Field field(ColumnPath path, Types.NestedField field) {
    if (field.initialDefaultLiteral() != null) {
      throw new HeldException(
          "Column "
              + path
              + " has an initial-default, and no other format can show a value for rows whose files lack the column.",
          "Drop the column, or add it without a default and fill it with UPDATE.");
    }
    paths.put(field.fieldId(), path);
    Field result =
        Field.of(field.name(), type(path, field.type()), field.isOptional())
            .withId(field.fieldId())
            .withComment(field.doc());
    return nameMapping
        .map(
            mapping ->
                result.withStoredNames(mappedNames(mapping.find(field.fieldId()), field.name())))
        .orElse(result);
  }

  /** A mapping keeps no order, but the current name is the newest. */
  private static List<String> mappedNames(@Nullable MappedField mapped, String currentName) {
    return mapped == null
        ? List.of()
        : mapped.names().stream()
            .sorted(Comparator.comparing(currentName::equals))
            .collect(toList());
  }

  private DataType type(ColumnPath path, Type type) {
    switch (type.typeId()) {
      case BOOLEAN:
        return DataType.of(Kind.BOOLEAN);
      case INTEGER:
        return DataType.of(Kind.INT);
      case LONG:
        return DataType.of(Kind.LONG);
      case FLOAT:
        return DataType.of(Kind.FLOAT);
      case DOUBLE:
        return DataType.of(Kind.DOUBLE);
      case DECIMAL:
        return DataType.decimal(
            ((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
      case STRING:
        return DataType.of(Kind.STRING);
      case BINARY:
        return DataType.of(Kind.BINARY);
      case FIXED:
        return DataType.fixed(((Types.FixedType) type).length());
      case DATE:
        return DataType.of(Kind.DATE);
      case TIMESTAMP:
        return DataType.of(
            ((Types.TimestampType) type).shouldAdjustToUTC() ? Kind.TIMESTAMP : Kind.TIMESTAMP_NTZ);
      case STRUCT:
        return DataType.struct(fields(path, type.asNestedType().fields()));
      case LIST:
        return DataType.list(fields(path, type.asNestedType().fields()).get(0));
      case MAP:
        List<Field> parts = fields(path, type.asNestedType().fields());
        return DataType.map(parts.get(0), parts.get(1));
      default:
        throw HeldException.unsupportedType(path, type.toString());
    }
  }

  /** Live files may have been written with any schema that the table ever had. */
  private Set<Drift> drift(TableMetadata metadata, Schema schema) {
    Set<Drift> drift = EnumSet.noneOf(Drift.class);
    if (nameMapping.isPresent()) {
      drift.add(Drift.IDS);
    }
    if (Collections.max(metadata.schemasById().keySet()) >= metadata.schemas().size()) {
      // Some schemas have expired.
      drift.addAll(Set.of(Drift.NAMES, Drift.TYPES));
    }
    if (TypeUtil.indexById(schema.asStruct()).values().stream()
        .anyMatch(field -> !AvroSchemaUtil.makeCompatibleName(field.name()).equals(field.name()))) {
      // Iceberg's writers keep to Avro's names, and store "order id" as "order_x20id".
      drift.add(Drift.NAMES);
    }
    for (Schema other : metadata.schemas()) {
      Map<String, Integer> otherIds = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      other.idToName().forEach((id, name) -> otherIds.put(name, id));
      for (Types.NestedField field : TypeUtil.indexById(schema.asStruct()).values()) {
        Types.NestedField sameId = other.findField(field.fieldId());
        Integer idOfSameName = otherIds.get(schema.findColumnName(field.fieldId()));
        if (sameId == null ? idOfSameName != null : !sameId.name().equals(field.name())) {
          drift.add(Drift.NAMES);
        }
        if (sameId != null
            && field.type().isPrimitiveType()
            && !sameId.type().equals(field.type())) {
          drift.add(Drift.TYPES);
        }
      }
    }
    return drift;
  }
}
