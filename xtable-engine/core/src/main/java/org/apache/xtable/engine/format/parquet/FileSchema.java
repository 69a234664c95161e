package org.apache.xtable.engine.format.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.parquet.Footer;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.sql.SchemaJson;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** The columns that Spark finds in a file. Files that are known to agree share one object. */
final class FileSchema {
  private static final String SPARKS_SCHEMA = "org.apache.spark.sql.parquet.row.metadata";
  private static final int MOST_DIGITS = 38;
  private static final Map<Integer, DataType> SIGNED =
      Map.of(
          Byte.SIZE,
          DataType.of(Kind.BYTE),
          Short.SIZE,
          DataType.of(Kind.SHORT),
          Integer.SIZE,
          DataType.of(Kind.INT),
          Long.SIZE,
          DataType.of(Kind.LONG));
  private static final Map<Integer, DataType> UNSIGNED =
      Map.of(
          Byte.SIZE,
          DataType.of(Kind.SHORT),
          Short.SIZE,
          DataType.of(Kind.INT),
          Integer.SIZE,
          DataType.of(Kind.LONG),
          Long.SIZE,
          DataType.decimal(20, 0));

  private @Nullable List<Field> fields;

  /** Empty until the footer of one of its files has been read by this process. */
  Optional<List<Field>> fields() {
    return Optional.ofNullable(fields);
  }

  void resolve(List<Field> fromFooter) {
    fields = fromFooter;
  }

  /** Spark prefers the schema that its own writer left in the footer, if it can parse that. */
  static List<Field> fieldsOf(Footer footer) {
    return footer
        .property(SPARKS_SCHEMA)
        .flatMap(json -> StorageException.unlessDamaged(() -> fieldsOf(Json.parse(json))))
        .filter(fields -> !fields.isEmpty())
        .orElseGet(() -> childrenOf(ColumnPath.ROOT, footer.columns()));
  }

  /** Spark reads every column of a file as nullable, whatever was declared. */
  static List<Field> fieldsOf(JsonNode sparksSchema) {
    return SchemaJson.fields(
        sparksSchema,
        (field, metadata) -> {
          if (metadata.has("__COLLATIONS")) {
            throw Holds.UNSUPPORTED_TYPE.held(field.name(), "string with a collation");
          }
          return nullable(field);
        });
  }

  private static Field nullable(Field field) {
    List<Field> parts = new ArrayList<>(field.type().children());
    if (field.type().isCollection()) {
      parts.replaceAll(part -> nullable(part).withNullable(!part.name().equals(Field.KEY)));
    }
    return field.withType(field.type().withChildren(parts)).withNullable(true);
  }

  private static List<Field> childrenOf(ColumnPath parent, StoredColumn struct) {
    return struct.children().stream()
        .map(child -> field(parent, child.name(), child, true))
        .collect(toList());
  }

  private static Field field(
      ColumnPath parent, String name, StoredColumn column, boolean nullable) {
    return Field.of(name, typeOf(parent.child(name), column), nullable);
  }

  private static DataType typeOf(ColumnPath path, StoredColumn column) {
    List<StoredColumn> parts = column.children();
    LogicalTypeAnnotation annotation = column.parquetType().getLogicalTypeAnnotation();
    if (column.isNestedAs(Kind.LIST)) {
      return DataType.list(field(path, Field.ELEMENT, parts.get(0), true));
    }
    if (column.isNestedAs(Kind.MAP)) {
      return DataType.map(
          field(path, Field.KEY, parts.get(0), false),
          field(path, Field.VALUE, parts.get(1), true));
    }
    if (column.isNestedAs(Kind.STRUCT) && annotation == null) {
      return DataType.struct(childrenOf(path, column));
    }
    if (annotation instanceof LogicalTypeAnnotation.VariantLogicalTypeAnnotation) {
      return DataType.of(Kind.VARIANT);
    }
    if (annotation instanceof IntLogicalTypeAnnotation) {
      IntLogicalTypeAnnotation integer = (IntLogicalTypeAnnotation) annotation;
      return requireNonNull((integer.isSigned() ? SIGNED : UNSIGNED).get(integer.getBitWidth()));
    }
    return column
        .primitiveType()
        .filter(type -> type.kind() != Kind.DECIMAL || type.precision() <= MOST_DIGITS)
        .map(type -> type.kind() == Kind.FIXED ? DataType.of(Kind.BINARY) : type)
        .orElseThrow(
            () -> Holds.UNSUPPORTED_TYPE.held(path, annotation == null ? "group" : annotation));
  }
}
