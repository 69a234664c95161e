package org.apache.xtable.engine.format.hudi.target;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.hold.ColumnNames;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.mirror.CheckedColumns;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;

/** A source's columns as a Hudi mirror declares them, in Avro. */
final class MirrorSchema {
  private static final Pattern AVRO_NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{Nd}_]*");

  private final TableDefinition definition;
  private final String avro;
  private final String digest;
  private int namedTypes;

  MirrorSchema(TableDefinition definition) {
    this.definition = definition;
    this.avro = toAvro(definition.schema());
    this.digest = digestOf(definition);
  }

  boolean isOf(TableDefinition other) {
    return definition.equals(other);
  }

  /** In Avro's JSON form. */
  String avro() {
    return avro;
  }

  /** A hash that changes whenever a file might be read differently, or need other statistics. */
  String digest() {
    return digest;
  }

  private String toAvro(TableSchema schema) {
    ColumnNames names = new ColumnNames(schema, true);
    names.requireNone(
        path -> path.isTopLevel() && isReserved(path.name().toLowerCase(Locale.ROOT)),
        column -> Holds.RESERVED_NAME.held(column, "Hudi"));
    names.requireNone(
        path -> !AVRO_NAME.matcher(path.name()).matches(), HudiHolds.INVALID_NAME::held);
    names.requireDistinctInAnyCase();
    return record(ColumnPath.ROOT, schema.fields()).toString();
  }

  private static boolean isReserved(String name) {
    return TableLayout.isMetaColumn(name) || name.equals(ColumnNames.SPARK_ROW_INDEX);
  }

  private static String digestOf(TableDefinition definition) {
    Function<Field, List<String>> names =
        it -> Stream.concat(Stream.of(it.name()), it.storedNames().stream()).collect(toList());
    String digest = new CheckedColumns(definition, names).digest();
    return digest + (definition.filesHoldPartitionColumns() ? "" : "-folders");
  }

  private Schema record(ColumnPath path, List<Field> fields) {
    String name = "record" + namedTypes++;
    List<Schema.Field> converted = new ArrayList<>();
    for (Field field : fields) {
      String comment = field.comment().orElse(null);
      Object byDefault = field.nullable() ? JsonProperties.NULL_VALUE : null;
      converted.add(new Schema.Field(field.name(), fieldType(path, field), comment, byDefault));
    }
    return Schema.createRecord(name, null, "xtable", false, converted);
  }

  private Schema fieldType(ColumnPath parent, Field field) {
    Schema type = type(parent.child(field.name()), field.type());
    return field.nullable() ? Schema.createUnion(Schema.create(Schema.Type.NULL), type) : type;
  }

  private Schema type(ColumnPath path, DataType type) {
    switch (type.kind()) {
      case BOOLEAN:
      case LONG:
      case FLOAT:
      case DOUBLE:
      case STRING:
        return Schema.create(Schema.Type.valueOf(type.kind().name()));
      case BYTE:
      case SHORT:
      case INT:
        return Schema.create(Schema.Type.INT);
      case DECIMAL:
        return LogicalTypes.decimal(type.precision(), type.scale())
            .addToSchema(fixed(type.decimalBytes()));

      case BINARY:
        return Schema.create(Schema.Type.BYTES);
      case FIXED:
        return fixed(type.length());
      case DATE:
        return LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      case TIMESTAMP:
        return LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case TIMESTAMP_NTZ:
        return LogicalTypes.localTimestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case STRUCT:
        return record(path, type.children());
      case LIST:
        return Schema.createArray(fieldType(path, type.children().get(0)));
      case MAP:
        // Avro has only string keys. A file that holds a map with others holds the mirror.
        return Schema.createMap(fieldType(path, type.children().get(1)));
      case VARIANT:
        // It is null until a file holds it, which then holds the mirror.
        return Schema.create(Schema.Type.STRING);
    }
    throw Holds.UNSUPPORTED_TYPE.held(path, type.toString());
  }

  private Schema fixed(int length) {
    return Schema.createFixed("fixed" + namedTypes++, null, "xtable", length);
  }
}
