package org.apache.xtable.engine.parquet.copy;

import static java.util.stream.Collectors.toList;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.StoredVariant;

/** The Parquet types of a side file's columns, which are those that the most readers take. */
final class SideColumns {
  private static final int DIGITS_IN_AN_INT = 9;

  private SideColumns() {}

  static MessageType of(TableSchema schema) {
    return new MessageType("table", typesOf(schema.fields()));
  }

  private static List<Type> typesOf(List<Field> fields) {
    return fields.stream().map(SideColumns::typeOf).collect(toList());
  }

  static Type typeOf(Field field) {
    Repetition repetition = field.nullable() ? Repetition.OPTIONAL : Repetition.REQUIRED;
    String name = field.storedNames().get(0);
    DataType type = field.type();
    Type stored =
        type.isScalar()
            ? scalar(type, repetition).named(name)
            : group(type, repetition).named(name);
    return field.id().map(stored::withId).orElse(stored);
  }

  private static Types.GroupBuilder<GroupType> group(DataType type, Repetition repetition) {
    Types.GroupBuilder<GroupType> group = Types.buildGroup(repetition);
    List<Type> children = typesOf(type.children());
    switch (type.kind()) {
      case LIST:
        return group
            .as(LogicalTypeAnnotation.listType())
            .addField(new GroupType(Repetition.REPEATED, "list", children));
      case MAP:
        return group
            .as(LogicalTypeAnnotation.mapType())
            .addField(new GroupType(Repetition.REPEATED, "key_value", children));
      case VARIANT:
        // Delta's own order is the value first, and Trino's Delta connector goes by that.
        return type.equals(DataType.shreddedVariant())
            ? group
                .required(PrimitiveTypeName.BINARY)
                .named(StoredVariant.METADATA)
                .optional(PrimitiveTypeName.BINARY)
                .named(StoredVariant.VALUE)
                .optional(PrimitiveTypeName.BOOLEAN)
                .named(StoredVariant.TYPED_VALUE)
            : group
                .required(PrimitiveTypeName.BINARY)
                .named(StoredVariant.VALUE)
                .required(PrimitiveTypeName.BINARY)
                .named(StoredVariant.METADATA);
      default:
        return group.addFields(children.toArray(new Type[0]));
    }
  }

  private static Types.PrimitiveBuilder<PrimitiveType> scalar(
      DataType type, Repetition repetition) {
    Function<PrimitiveTypeName, Types.PrimitiveBuilder<PrimitiveType>> of =
        name -> Types.primitive(name, repetition);
    switch (type.kind()) {
      case BYTE:
        return of.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.intType(Byte.SIZE));
      case SHORT:
        return of.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.intType(Short.SIZE));
      case INT:
        return of.apply(PrimitiveTypeName.INT32);
      case DATE:
        return of.apply(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
      case LONG:
        return of.apply(PrimitiveTypeName.INT64);
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        return of.apply(PrimitiveTypeName.INT64)
            .as(
                LogicalTypeAnnotation.timestampType(
                    type.kind() == DataType.Kind.TIMESTAMP, LogicalTypeAnnotation.TimeUnit.MICROS));
      case STRING:
        return of.apply(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
      case FIXED:
        return of.apply(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY).length(type.length());
      case DECIMAL:
        return (type.precision() > DataType.DIGITS_IN_A_LONG
                ? of.apply(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY).length(type.decimalBytes())
                : of.apply(
                    type.precision() > DIGITS_IN_AN_INT
                        ? PrimitiveTypeName.INT64
                        : PrimitiveTypeName.INT32))
            .as(LogicalTypeAnnotation.decimalType(type.scale(), type.precision()));
      default:
        return of.apply(PrimitiveTypeName.valueOf(type.kind().name()));
    }
  }

  /** The number in so many bytes, the most significant first. */
  static byte[] padded(BigInteger number, int length) {
    byte[] least = number.toByteArray();
    byte[] padded = new byte[length];
    Arrays.fill(padded, (byte) (number.signum() < 0 ? -1 : 0));
    System.arraycopy(least, 0, padded, length - least.length, least.length);
    return padded;
  }
}
