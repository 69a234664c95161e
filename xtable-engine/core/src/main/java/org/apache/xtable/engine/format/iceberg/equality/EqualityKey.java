package org.apache.xtable.engine.format.iceberg.equality;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergHolds;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.parquet.keys.KeyColumn;
import org.apache.xtable.engine.parquet.keys.KeyColumn.Kind;
import org.jspecify.annotations.Nullable;

/**
 * The columns that some equality deletes compare. They still apply after such a column is dropped.
 */
final class EqualityKey {

  private final List<Types.NestedField> fields = new ArrayList<>();
  private final List<KeyColumn> columns = new ArrayList<>();
  private final List<Integer> ids;
  private final List<Schema> schemas;

  /** The first column that cannot be compared. */
  private @Nullable String unusable;

  EqualityKey(TableMetadata metadata, List<Integer> ids) {
    this.ids = ids;
    // A column has its widest type in the newest schema that has it.
    this.schemas = new ArrayList<>(metadata.schemas());
    Collections.reverse(schemas);
    schemas.add(0, metadata.schema());
    Optional<NameMapping> mapping =
        Optional.ofNullable(metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
            .map(NameMappingParser::fromJson);
    unusable = ids.isEmpty() ? "(none)" : null;
    for (int id : ids) {
      Schema schema = schemaWith(List.of(id)).orElse(null);
      Optional<KeyColumn> column = schema == null ? Optional.empty() : column(schema, id, mapping);
      if (schema != null && column.isPresent()) {
        fields.add(schema.findField(id));
        columns.add(column.get());
      } else if (unusable == null) {
        unusable = schema == null ? "with id " + id : schema.findColumnName(id);
      }
    }
  }

  private Optional<Schema> schemaWith(List<Integer> wanted) {
    return schemas.stream()
        .filter(schema -> wanted.stream().allMatch(id -> schema.findField(id) != null))
        .findFirst();
  }

  private static Optional<KeyColumn> column(Schema schema, int id, Optional<NameMapping> mapping) {
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    List<KeyColumn.Step> path = new ArrayList<>();
    for (Integer step = id; step != null; step = parents.get(step)) {
      if (step != id && !schema.findType(step).isStructType()) {
        return Optional.empty();
      }
      int stepId = step;
      Set<String> names =
          mapping.map(all -> all.find(stepId)).map(MappedField::names).orElse(Set.of());
      path.add(0, KeyColumn.Step.of(step, names));
    }
    Types.NestedField field = schema.findField(id);
    return kindOf(field.type())
        .map(
            kind ->
                KeyColumn.of(
                    schema.findColumnName(id),
                    kind,
                    path,
                    mapping.isEmpty(),
                    field.initialDefault()));
  }

  private static Optional<Kind> kindOf(Type type) {
    switch (type.typeId()) {
      case BOOLEAN:
      case INTEGER:
      case LONG:
      case DATE:
        return Optional.of(Kind.INTEGER);
      case TIME:
      case TIMESTAMP:
        return Optional.of(Kind.MICROSECONDS);
      case TIMESTAMP_NANO:
        return Optional.of(Kind.NANOSECONDS);
      case FLOAT:
      case DOUBLE:
        return Optional.of(Kind.FLOATING);
      case DECIMAL:
        boolean isShort = ((Types.DecimalType) type).precision() <= DataType.DIGITS_IN_A_LONG;
        return Optional.of(isShort ? Kind.SHORT_DECIMAL : Kind.LONG_DECIMAL);
      case STRING:
      case BINARY:
      case FIXED:
      case UUID:
        return Optional.of(Kind.BYTES);
      default:
        return Optional.empty();
    }
  }

  /** Those of the columns that can be compared. */
  List<Types.NestedField> fields() {
    return fields;
  }

  List<KeyColumn> columns() {
    if (unusable != null) {
      // Iceberg's own reader fails on a key that no schema has, and so would a rewrite.
      throw IcebergHolds.EQUALITY_DELETES
          .held(unusable)
          .withIf(
              ids.isEmpty() || schemaWith(ids).isEmpty(),
              Remedy.outsideSql("Write the table's rows again from their origin."));
    }
    return columns;
  }

  /** The key's columns alone, for reading an ORC or Avro file. */
  Schema projection() {
    return schemaWith(ids)
        .map(schema -> TypeUtil.select(schema, new HashSet<>(ids)))
        .orElseThrow(() -> IcebergHolds.EQUALITY_DELETES.held(columns().get(0).name()));
  }

  /** Changes whenever the same delete file could match other rows of the same data file. */
  String identity() {
    return columns.stream()
        .flatMap(column -> column.path().stream())
        .map(step -> step.id() + "" + step.names())
        .collect(joining());
  }

  /**
   * Whether a delete file that bounds rule out has no key of a data file. Bounds leave out NaN, may
   * not count the nulls of a struct, and have UUIDs in another order than Java's. Iceberg's readers
   * go by them even so.
   */
  boolean hasExactBounds() {
    return columns.stream()
            .allMatch(column -> column.kind() != Kind.FLOATING && column.path().size() == 1)
        && fields.stream().noneMatch(field -> field.type().typeId() == Type.TypeID.UUID);
  }

  /** By column, the values that readers take from a file's identity partition. */
  Map<Integer, @Nullable Serializable> constantsOf(ManifestEntry file, PartitionSpec spec) {
    Map<Integer, @Nullable Serializable> constants = new HashMap<>(0);
    for (int place = 0; place < spec.fields().size(); place++) {
      PartitionField field = spec.fields().get(place);
      for (int column = 0; column < fields.size(); column++) {
        if (field.transform().isIdentity() && field.sourceId() == fields.get(column).fieldId()) {
          Object value = file.partition().get(place, Object.class);
          constants.put(
              column,
              value == null ? null : KeyColumn.comparable(columns.get(column).kind(), value));
        }
      }
    }
    return constants;
  }
}
