package org.apache.xtable.spark.rows;

import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Gives a source's columns the types that a mirror declares in place of those that it lacks. */
final class StandIns {
  private StandIns() {}

  static Dataset<Row> convert(Dataset<Row> source, StructType mirror) {
    return source.selectExpr(fields("", source.schema(), mirror));
  }

  private static String[] fields(String prefix, StructType source, StructType mirror) {
    return Arrays.stream(source.fields())
        .map(
            field -> {
              String name = "`" + field.name().replace("`", "``") + "`";
              DataType mirrored = typeOf(field.name(), mirror).orElse(field.dataType());
              return convert(prefix + name, field.dataType(), mirrored) + " AS " + name;
            })
        .toArray(String[]::new);
  }

  private static Optional<DataType> typeOf(String name, StructType struct) {
    return Arrays.stream(struct.fields())
        .filter(field -> field.name().equals(name))
        .map(StructField::dataType)
        .findFirst();
  }

  /** Returns SQL. A difference that no stand-in explains is left, for the comparison to report. */
  private static String convert(String value, DataType source, DataType mirror) {
    if (source.catalogString().equals(mirror.catalogString())) {
      return value;
    }
    if (source instanceof StructType && mirror instanceof StructType) {
      String[] fields = fields(value + ".", (StructType) source, (StructType) mirror);
      return "IF(" + value + " IS NULL, NULL, struct(" + String.join(", ", fields) + "))";
    }
    if (source instanceof ArrayType && mirror instanceof ArrayType) {
      DataType element = ((ArrayType) source).elementType();
      String each = convert("e", element, ((ArrayType) mirror).elementType());
      return "transform(" + value + ", e -> " + each + ")";
    }
    if (source instanceof MapType && mirror instanceof MapType) {
      return convertMap(value, (MapType) source, (MapType) mirror);
    }
    if (source.equals(DataTypes.StringType) && mirror.equals(DataTypes.BinaryType)) {
      // Iceberg's reader gives a UUID as text.
      return "unhex(replace(" + value + ", '-', ''))";
    }
    boolean isUnsupported =
        source.equals(DataTypes.NullType) || source.typeName().equals("variant");
    return isUnsupported && mirror.equals(DataTypes.StringType) ? asText(value) : value;
  }

  private static String convertMap(String map, MapType source, MapType mirror) {
    // Hudi has only string keys.
    String key =
        mirror.keyType().equals(DataTypes.StringType)
            ? asText("e.key")
            : convert("e.key", source.keyType(), mirror.keyType());
    String value = convert("e.value", source.valueType(), mirror.valueType());
    return String.format(
        "map_from_entries(transform(map_entries(%s), e -> struct(%s, %s)))", map, key, value);
  }

  private static String asText(String value) {
    return "CAST(" + value + " AS STRING)";
  }
}
