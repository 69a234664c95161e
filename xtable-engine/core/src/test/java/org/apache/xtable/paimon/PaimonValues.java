package org.apache.xtable.paimon;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/** Converts between Paimon's values and plain Java's, in which a row or struct is an array. */
final class PaimonValues {
  private PaimonValues() {}

  static GenericRow toRow(Object[] values, RowType type) {
    GenericRow row = new GenericRow(type.getFieldCount());
    for (int i = 0; i < values.length; i++) {
      row.setField(i, toPaimon(values[i], type.getTypeAt(i)));
    }
    return row;
  }

  private static Object toPaimon(Object value, DataType type) {
    if (value instanceof String text) {
      return BinaryString.fromString(text);
    } else if (value instanceof BigDecimal number && type instanceof DecimalType decimal) {
      return Decimal.fromBigDecimal(number, decimal.getPrecision(), decimal.getScale());
    } else if (value instanceof LocalDate day) {
      return (int) day.toEpochDay();
    } else if (value instanceof LocalDateTime time) {
      return Timestamp.fromLocalDateTime(time);
    } else if (value instanceof Instant instant) {
      return Timestamp.fromInstant(instant);
    } else if (value instanceof Object[] struct) {
      return toRow(struct, (RowType) type);
    } else if (value instanceof List<?> list) {
      return new GenericArray(
          list.stream().map(item -> toPaimon(item, ((ArrayType) type).getElementType())).toArray());
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      map.forEach(
          (key, item) ->
              entries.put(
                  toPaimon(key, asMap(type).getKeyType()),
                  toPaimon(item, asMap(type).getValueType())));
      return new GenericMap(entries);
    }
    return value;
  }

  private static MapType asMap(DataType type) {
    return type instanceof MultisetType set
        ? DataTypes.MAP(set.getElementType(), DataTypes.INT())
        : (MapType) type;
  }

  static Object[] fromRow(InternalRow row, RowType type) {
    return IntStream.range(0, type.getFieldCount())
        .mapToObj(
            i -> fromPaimon(InternalRowUtils.get(row, i, type.getTypeAt(i)), type.getTypeAt(i)))
        .toArray();
  }

  private static Object fromPaimon(Object value, DataType type) {
    if (value instanceof BinaryString) {
      return value.toString();
    } else if (value instanceof Decimal number) {
      return number.toBigDecimal();
    } else if (value instanceof Integer day && type.is(DataTypeRoot.DATE)) {
      return LocalDate.ofEpochDay(day);
    } else if (value instanceof Timestamp time) {
      return type.is(DataTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
          ? time.toLocalDateTime()
          : time.toInstant();
    } else if (value instanceof InternalRow struct) {
      return fromRow(struct, (RowType) type);
    } else if (value instanceof InternalArray array) {
      return fromArray(array, ((ArrayType) type).getElementType());
    } else if (value instanceof InternalMap map) {
      List<Object> keys = fromArray(map.keyArray(), asMap(type).getKeyType());
      List<Object> items = fromArray(map.valueArray(), asMap(type).getValueType());
      Map<Object, Object> entries = new LinkedHashMap<>();
      IntStream.range(0, keys.size()).forEach(i -> entries.put(keys.get(i), items.get(i)));
      return entries;
    }
    return value;
  }

  private static List<Object> fromArray(InternalArray array, DataType type) {
    return IntStream.range(0, array.size())
        .mapToObj(i -> fromPaimon(InternalRowUtils.get(array, i, type), type))
        .collect(toList());
  }

  /** The type as Spark SQL spells it. */
  static String sparkType(DataType type) {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> "STRING";
      case BINARY, VARBINARY -> "BINARY";
      case TIMESTAMP_WITHOUT_TIME_ZONE -> "TIMESTAMP_NTZ";
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> "TIMESTAMP";
      case ARRAY -> "ARRAY<" + sparkType(((ArrayType) type).getElementType()) + ">";
      case MAP, MULTISET ->
          "MAP<%s, %s>"
              .formatted(
                  sparkType(asMap(type).getKeyType()), sparkType(asMap(type).getValueType()));
      case ROW ->
          ((RowType) type)
              .getFields().stream()
                  .map(field -> "`" + field.name() + "`: " + sparkType(field.type()))
                  .collect(joining(", ", "STRUCT<", ">"));
      default -> type.copy(true).asSQLString();
    };
  }
}
