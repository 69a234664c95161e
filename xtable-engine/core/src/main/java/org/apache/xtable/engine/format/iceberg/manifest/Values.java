package org.apache.xtable.engine.format.iceberg.manifest;

import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The values of one record, and of the records nested in it. Every whole number is a {@code Long},
 * and every binary value a byte array.
 */
final class Values {
  private final Fields fields;
  private final @Nullable Object[] values;

  /** The fields of one kind of record that are kept. */
  static final class Fields {
    private final List<NestedField> all;
    private final int[] placesById;

    Fields(List<NestedField> all) {
      this.all = all;
      this.placesById =
          new int[all.stream().mapToInt(NestedField::fieldId).max().orElseThrow() + 1];
      Arrays.fill(placesById, -1);
      for (int place = 0; place < all.size(); place++) {
        placesById[all.get(place).fieldId()] = place;
      }
    }

    /** Goes by the id, or by the name where a writer gave none. Null if the field is not kept. */
    @Nullable NestedField find(Schema.Field stored) {
      boolean hasId = AvroSchemaUtil.hasFieldId(stored);
      return all.stream()
          .filter(
              field ->
                  hasId
                      ? field.fieldId() == AvroSchemaUtil.getFieldId(stored)
                      : field.name().equals(stored.name()))
          .findFirst()
          .orElse(null);
    }
  }

  Values(Fields fields) {
    this(fields, new Object[fields.all.size()]);
  }

  private Values(Fields fields, @Nullable Object[] values) {
    this.fields = fields;
    this.values = values;
  }

  Values copy() {
    return new Values(fields, values.clone());
  }

  Values set(NestedField field, @Nullable Object value) {
    values[fields.placesById[field.fieldId()]] = value;
    return this;
  }

  @Nullable Object get(NestedField field) {
    return values[fields.placesById[field.fieldId()]];
  }

  Object required(NestedField field) {
    Object value = get(field);
    if (value == null) {
      throw new IllegalArgumentException("the field '" + field.name() + "' is missing");
    }
    return value;
  }

  @Nullable Long number(NestedField field) {
    return (Long) get(field);
  }

  long number(NestedField field, long ifMissing) {
    Long value = number(field);
    return value == null ? ifMissing : value;
  }

  List<?> list(NestedField field) {
    List<?> items = (List<?>) get(field);
    return items == null ? List.of() : items;
  }
}
