package org.apache.xtable.spark.steering;

import static java.util.stream.Collectors.toList;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a record with a null list element, as Parquet's writer of two-level lists does. Three
 * levels would take it, and then no job that writes two could upsert into the file.
 */
public final class NullElementCheck {
  private final List<String> nestedColumns;

  public NullElementCheck(MessageType file) {
    this.nestedColumns =
        file.getFields().stream()
            .filter(column -> !column.isPrimitive())
            .map(Type::getName)
            .collect(toList());
  }

  public void check(IndexedRecord record) {
    for (String column : nestedColumns) {
      Schema.Field field = record.getSchema().getField(column);
      if (field != null) {
        check(column, record.get(field.pos()));
      }
    }
  }

  private static void check(String column, @Nullable Object value) {
    if (value instanceof Collection) {
      for (Object element : (Collection<?>) value) {
        if (element == null) {
          throw new IllegalArgumentException(
              "An array in column "
                  + column
                  + " contains a null element, which Hudi does not write by default. To allow it, set "
                  + ListSteering.TWO_LEVELS
                  + "=false in the Hadoop configuration of every job that writes the table.");
        }
        check(column, element);
      }
    } else if (value instanceof Map) {
      ((Map<?, ?>) value).values().forEach(each -> check(column, each));
    } else if (value instanceof IndexedRecord) {
      IndexedRecord struct = (IndexedRecord) value;
      struct.getSchema().getFields().forEach(field -> check(column, struct.get(field.pos())));
    }
  }
}
