package org.apache.xtable.engine.format.paimon.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.apache.xtable.engine.format.paimon.table.AvroRecords;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.jspecify.annotations.Nullable;

/** Gives the values of an Avro data file the form of a side file's rows. */
final class AvroValues {
  private AvroValues() {}

  static @Nullable Object[] ofStruct(GenericRecord record, List<Column> columns) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      Column column = columns.get(i);
      values[i] = record.hasField(column.name()) ? of(record.get(column.name()), column) : null;
    }
    return values;
  }

  private static @Nullable Object of(@Nullable Object value, Column column) {
    if (value == null) {
      return null;
    }
    switch (column.kind()) {
      case STRING:
        return value instanceof Utf8
            ? Arrays.copyOf(((Utf8) value).getBytes(), ((Utf8) value).getByteLength())
            : value.toString().getBytes(UTF_8);
      case BINARY:
        return AvroRecords.bytesOf((ByteBuffer) value);
      case DECIMAL:
        return new BigDecimal(
            new BigInteger(AvroRecords.bytesOf((ByteBuffer) value)), column.scale());
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        return Math.multiplyExact(
            (Long) value, column.size() <= Column.MILLISECOND_DIGITS ? 1000L : 1L);
      case STRUCT:
        return ofStruct((GenericRecord) value, column.children());
      case LIST:
        return ((List<?>) value)
            .stream().map(element -> of(element, column.children().get(0))).collect(toList());
      case MAP:
        return entries(value, column.children());
      default:
        return value;
    }
  }

  /** A map whose keys are not text is a list of records. */
  private static List<@Nullable Object[]> entries(Object map, List<Column> parts) {
    List<@Nullable Object[]> entries = new ArrayList<>();
    if (map instanceof Map) {
      ((Map<?, ?>) map)
          .forEach(
              (key, value) ->
                  entries.add(new Object[] {of(key, parts.get(0)), of(value, parts.get(1))}));
    } else {
      ((List<?>) map).forEach(entry -> entries.add(ofStruct((GenericRecord) entry, parts)));
    }
    return entries;
  }
}
