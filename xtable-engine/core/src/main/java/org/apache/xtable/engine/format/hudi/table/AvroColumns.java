package org.apache.xtable.engine.format.hudi.table;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;

/** Reads a Hudi table's Avro schema as the model's fields. */
public final class AvroColumns {

  private final Set<String> enclosingRecords = new HashSet<>();
  private final List<Field> fields;

  public AvroColumns(Schema record) {
    this.fields = struct(ColumnPath.ROOT, record).children();
  }

  public List<Field> fields() {
    return fields;
  }

  private DataType struct(ColumnPath path, Schema record) {
    if (!enclosingRecords.add(record.getFullName())) {
      throw Holds.UNSUPPORTED_TYPE.held(path, "recursive record " + record.getName());
    }
    List<Field> children = new ArrayList<>();
    for (Schema.Field child : record.getFields()) {
      // A field with a default may have been added later, so older files may lack it.
      Field field = field(path, child.name(), child.schema(), child.hasDefaultValue());
      boolean hasComment = child.doc() != null && !child.doc().isEmpty();
      children.add(hasComment ? field.withComment(child.doc()) : field);
    }
    enclosingRecords.remove(record.getFullName());
    return DataType.struct(children);
  }

  private Field field(ColumnPath parent, String name, Schema schema, boolean mayBeAbsent) {
    ColumnPath path = parent.child(name);
    List<Schema> members =
        (schema.isUnion() ? schema.getTypes() : List.of(schema))
            .stream().filter(member -> member.getType() != Schema.Type.NULL).collect(toList());
    if (members.size() != 1) {
      throw Holds.UNSUPPORTED_TYPE.held(path, members.isEmpty() ? "null" : "union");
    }
    String logicalType = members.get(0).getProp(LogicalType.LOGICAL_TYPE_PROP);
    return Field.of(name, type(path, members.get(0)), mayBeAbsent || schema.isNullable())
        .countingMilliseconds(logicalType != null && logicalType.endsWith("timestamp-millis"));
  }

  private DataType type(ColumnPath path, Schema schema) {
    String logicalType = schema.getProp(LogicalType.LOGICAL_TYPE_PROP);
    if (logicalType != null) {
      return logicalType(path, schema, logicalType);
    }
    switch (schema.getType()) {
      case BOOLEAN:
      case INT:
      case LONG:
      case FLOAT:
      case DOUBLE:
        return DataType.of(Kind.valueOf(schema.getType().name()));
      case STRING:
      case ENUM:
        return DataType.of(Kind.STRING);
      case BYTES:
        return DataType.of(Kind.BINARY);
      case FIXED:
        return DataType.fixed(schema.getFixedSize());
      case RECORD:
        return struct(path, schema);
      case ARRAY:
        return DataType.list(field(path, Field.ELEMENT, schema.getElementType(), false));
      case MAP:
        Field key = Field.of(Field.KEY, DataType.of(Kind.STRING), false);
        return DataType.map(key, field(path, Field.VALUE, schema.getValueType(), false));
      default:
        throw Holds.UNSUPPORTED_TYPE.held(path, schema.getType().getName());
    }
  }

  private DataType logicalType(ColumnPath path, Schema schema, String name) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal) {
      LogicalTypes.Decimal decimal = (LogicalTypes.Decimal) schema.getLogicalType();
      return DataType.decimal(decimal.getPrecision(), decimal.getScale());
    }
    if (name.equals("uuid") && schema.getType() == Schema.Type.STRING) {
      return DataType.of(Kind.STRING);
    }
    switch (name) {
      case "date":
        return DataType.of(Kind.DATE);
      case "timestamp-millis":
      case "timestamp-micros":
        return DataType.of(Kind.TIMESTAMP);
      case "local-timestamp-millis":
      case "local-timestamp-micros":
        return DataType.of(Kind.TIMESTAMP_NTZ);
      default:
        throw Holds.UNSUPPORTED_TYPE.held(path, name);
    }
  }
}
