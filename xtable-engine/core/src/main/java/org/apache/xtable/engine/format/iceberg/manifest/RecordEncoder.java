package org.apache.xtable.engine.format.iceberg.manifest;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.avro.InternalWriter;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Encodes records by one of Iceberg's schemas. A field that is not kept is written as null. */
final class RecordEncoder {
  private final Values.Fields fields;
  private final String schema;
  private final ValueEncoder whole;

  private interface ValueEncoder {
    void write(@Nullable Object value, Encoder output) throws IOException;
  }

  RecordEncoder(org.apache.iceberg.Schema schema, String name, Values.Fields fields) {
    Schema stored = AvroSchemaUtil.convert(schema, name);
    this.fields = fields;
    this.schema = stored.toString();
    this.whole = value(stored);
  }

  /** Avro's schema, as JSON. */
  String schema() {
    return schema;
  }

  void write(Values record, Encoder output) throws IOException {
    whole.write(record, output);
  }

  /** The encoder takes the record that has the field. */
  private ValueEncoder field(Schema.Field stored) {
    NestedField field = fields.find(stored);
    if (field == null) {
      return (record, output) -> output.writeIndex(0);
    }
    ValueEncoder value;
    if (field.fieldId() == DataFile.PARTITION_ID) {
      DatumWriter<Object> partition = InternalWriter.create(stored.schema());
      value = (given, output) -> partition.write(requireNonNull(given), output);
    } else if (field.type().isStructType()) {
      return value(stored.schema());
    } else {
      value = value(stored.schema());
    }
    return (record, output) -> value.write(((Values) requireNonNull(record)).get(field), output);
  }

  private ValueEncoder value(Schema stored) {
    switch (stored.getType()) {
      case UNION:
        // Iceberg puts null first.
        ValueEncoder present = value(stored.getTypes().get(1));
        return (value, output) -> {
          output.writeIndex(value == null ? 0 : 1);
          if (value != null) {
            present.write(value, output);
          }
        };
      case RECORD:
        ValueEncoder[] parts =
            stored.getFields().stream().map(this::field).toArray(ValueEncoder[]::new);
        return (record, output) -> {
          for (ValueEncoder part : parts) {
            part.write(record, output);
          }
        };
      case ARRAY:
        return stored.getLogicalType() != null
            ? (value, output) -> ((ColumnValues) requireNonNull(value)).writeTo(output)
            : list(value(stored.getElementType()));
      case STRING:
        return (value, output) -> output.writeString((String) requireNonNull(value));
      case BYTES:
        return (value, output) -> output.writeBytes((byte[]) requireNonNull(value));
      case BOOLEAN:
        return (value, output) -> output.writeBoolean((Boolean) requireNonNull(value));
      default:
        // An int and a long have one encoding.
        return (value, output) -> output.writeLong(((Number) requireNonNull(value)).longValue());
    }
  }

  private static ValueEncoder list(ValueEncoder item) {
    return (value, output) -> {
      List<?> items = (List<?>) requireNonNull(value);
      output.writeArrayStart();
      output.setItemCount(items.size());
      for (Object each : items) {
        output.startItem();
        item.write(each, output);
      }
      output.writeArrayEnd();
    };
  }
}
