package org.apache.xtable.spark.rows;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Compares the columns of a source and its mirror, and lists those whose values can be compared.
 */
final class ReadColumns {
  private final List<String> agreeing = new ArrayList<>();
  private final List<String> differences = new ArrayList<>();

  ReadColumns(StructType source, StructType mirror, boolean comparesOrder) {
    Map<String, String> unmatched = new LinkedHashMap<>();
    for (StructField column : mirror.fields()) {
      unmatched.put(column.name(), describe(column.dataType()));
    }
    for (StructField column : source.fields()) {
      String type = describe(column.dataType());
      String mirrored = unmatched.remove(column.name());
      if (mirrored == null) {
        differences.add("Readers of the mirror do not get column " + column.name() + ".");
      } else if (!mirrored.equals(type)) {
        differences.add(
            String.format(
                "Readers get column %s as %s from the mirror, but as %s from the source.",
                column.name(), mirrored, type));
      } else {
        agreeing.add(column.name());
      }
    }
    for (String name : unmatched.keySet()) {
      differences.add("Readers of the mirror get column " + name + ", which the source has not.");
    }
    List<String> order =
        Arrays.stream(mirror.fieldNames()).filter(agreeing::contains).collect(toList());
    if (comparesOrder && !order.equals(agreeing)) {
      differences.add(
          String.format(
              "Readers get the columns %s from the mirror, but %s from the source.",
              order, agreeing));
    }
  }

  /**
   * Ignores nullability, and writes tinyint and smallint as int, since not every format has them.
   */
  private static String describe(DataType type) {
    if (type instanceof StructType) {
      return Arrays.stream(((StructType) type).fields())
          .map(field -> field.name() + ":" + describe(field.dataType()))
          .collect(joining(",", "struct<", ">"));
    }
    if (type instanceof ArrayType) {
      return "array<" + describe(((ArrayType) type).elementType()) + ">";
    }
    if (type instanceof MapType) {
      MapType map = (MapType) type;
      return "map<" + describe(map.keyType()) + "," + describe(map.valueType()) + ">";
    }
    boolean isSmall = type.equals(DataTypes.ByteType) || type.equals(DataTypes.ShortType);
    return (isSmall ? DataTypes.IntegerType : type).catalogString();
  }

  /** In the source's order. */
  List<String> agreeing() {
    return agreeing;
  }

  List<String> differences() {
    return differences;
  }
}
