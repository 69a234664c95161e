package org.apache.xtable.spark.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Hashes the values of one type. Spark's own hash functions will not do: they refuse maps, and
 * cannot tell a null struct from a struct of nulls, nor where in an array a null stands.
 */
final class ValueHash implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long SEED = 42;
  private static final long OF_NULL = 0x9E3779B97F4A7C15L;

  private interface OfValue extends Serializable {
    long hash(SpecializedGetters values, int place);
  }

  private final OfValue ofValue;

  private ValueHash(OfValue ofValue) {
    this.ofValue = ofValue;
  }

  long at(SpecializedGetters values, int place) {
    return values.isNullAt(place) ? OF_NULL : chain(SEED, ofValue.hash(values, place));
  }

  /** The result depends on the order in which hashes are chained. */
  static long chain(long soFar, long next) {
    return XXH64.hashLong(next, soFar);
  }

  /** Integers hash alike at every width. */
  static ValueHash of(DataType type) {
    return new ValueHash(ofValue(type));
  }

  private static OfValue ofValue(DataType type) {
    if (type instanceof StructType) {
      return ofStruct((StructType) type);
    }
    if (type instanceof ArrayType) {
      return ofArray(of(((ArrayType) type).elementType()));
    }
    if (type instanceof MapType) {
      return ofMap(of(((MapType) type).keyType()), of(((MapType) type).valueType()));
    }
    if (type instanceof DecimalType) {
      return ofDecimal(((DecimalType) type).precision(), ((DecimalType) type).scale());
    }
    // By name, since some of these types have no class on older Spark lines.
    switch (type.typeName()) {
      case "boolean":
        return (values, place) -> values.getBoolean(place) ? 1 : 0;
      case "byte":
        return (values, place) -> values.getByte(place);
      case "short":
        return (values, place) -> values.getShort(place);
      case "integer":
      case "date":
        return (values, place) -> values.getInt(place);
      case "long":
      case "timestamp":
      case "timestamp_ntz":
        return (values, place) -> values.getLong(place);
      case "float":
        return (values, place) -> Float.floatToIntBits(values.getFloat(place));
      case "double":
        return (values, place) -> Double.doubleToLongBits(values.getDouble(place));
      case "string":
        return (values, place) -> ofText(values.getUTF8String(place));
      case "binary":
        return (values, place) -> ofBytes(values.getBinary(place));
      default:
        return (values, place) -> ofBytes(values.get(place, type).toString().getBytes(UTF_8));
    }
  }

  private static OfValue ofStruct(StructType type) {
    ValueHash[] fields =
        Arrays.stream(type.fields()).map(field -> of(field.dataType())).toArray(ValueHash[]::new);
    return (values, place) -> {
      InternalRow struct = values.getStruct(place, fields.length);
      long hash = SEED;
      for (int i = 0; i < fields.length; i++) {
        hash = chain(hash, fields[i].at(struct, i));
      }
      return hash;
    };
  }

  private static OfValue ofArray(ValueHash element) {
    return (values, place) -> {
      ArrayData array = values.getArray(place);
      long hash = SEED;
      for (int i = 0; i < array.numElements(); i++) {
        hash = chain(hash, element.at(array, i));
      }
      return hash;
    };
  }

  /** A map's entries have no order. */
  private static OfValue ofMap(ValueHash key, ValueHash value) {
    return (values, place) -> {
      MapData map = values.getMap(place);
      long sum = 0;
      for (int i = 0; i < map.numElements(); i++) {
        sum += chain(chain(SEED, key.at(map.keyArray(), i)), value.at(map.valueArray(), i));
      }
      return sum;
    };
  }

  private static OfValue ofDecimal(int precision, int scale) {
    return (values, place) -> {
      Decimal value = values.getDecimal(place, precision, scale);
      return ofBytes(value.toJavaBigDecimal().setScale(scale).unscaledValue().toByteArray());
    };
  }

  private static long ofText(UTF8String text) {
    return XXH64.hashUnsafeBytes(text.getBaseObject(), text.getBaseOffset(), text.numBytes(), SEED);
  }

  private static long ofBytes(byte[] bytes) {
    return XXH64.hashUnsafeBytes(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length, SEED);
  }
}
