package org.apache.xtable.engine.parquet;

import java.util.Optional;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;

/** Reads Parquet's primitive types as the model's. */
final class StoredTypes {
  private StoredTypes() {}

  static Optional<DataType> of(PrimitiveType type) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    if (annotation == null
        || (annotation instanceof IntLogicalTypeAnnotation
            && ((IntLogicalTypeAnnotation) annotation).isSigned())) {
      return Optional.of(unannotated(type));
    }
    if (annotation instanceof DecimalLogicalTypeAnnotation) {
      DecimalLogicalTypeAnnotation decimal = (DecimalLogicalTypeAnnotation) annotation;
      return Optional.of(DataType.decimal(decimal.getPrecision(), decimal.getScale()));
    }
    if (annotation instanceof TimestampLogicalTypeAnnotation) {
      TimestampLogicalTypeAnnotation timestamp = (TimestampLogicalTypeAnnotation) annotation;
      return timestamp.getUnit() == TimeUnit.NANOS
          ? Optional.empty()
          : Optional.of(
              DataType.of(timestamp.isAdjustedToUTC() ? Kind.TIMESTAMP : Kind.TIMESTAMP_NTZ));
    }
    if (annotation instanceof DateLogicalTypeAnnotation) {
      return Optional.of(DataType.of(Kind.DATE));
    }
    boolean isText =
        annotation instanceof StringLogicalTypeAnnotation
            || annotation instanceof EnumLogicalTypeAnnotation
            || annotation instanceof JsonLogicalTypeAnnotation;
    return isText ? Optional.of(DataType.of(Kind.STRING)) : Optional.empty();
  }

  /** The type of a column whose logical type mirrors lack, and whose plain values they show. */
  static Optional<DataType> standInFor(Type type) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    if (annotation instanceof UUIDLogicalTypeAnnotation) {
      return Optional.of(DataType.uuid());
    }
    if (annotation instanceof TimeLogicalTypeAnnotation
        && ((TimeLogicalTypeAnnotation) annotation).getUnit() == TimeUnit.MICROS) {
      return Optional.of(DataType.time());
    }
    return annotation instanceof TimestampLogicalTypeAnnotation
            && ((TimestampLogicalTypeAnnotation) annotation).getUnit() == TimeUnit.NANOS
        ? Optional.of(DataType.nanosecondTimestamp())
        : Optional.empty();
  }

  /** The most digits that a decimal of this physical type can have. */
  static int decimalDigits(PrimitiveType type) {
    switch (type.getPrimitiveTypeName()) {
      case INT32:
        return 9;
      case INT64:
        return 18;
      case FIXED_LEN_BYTE_ARRAY:
        return (int) ((8 * type.getTypeLength() - 1) * Math.log10(2));
      default:
        return Integer.MAX_VALUE;
    }
  }

  private static DataType unannotated(PrimitiveType type) {
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN:
        return DataType.of(Kind.BOOLEAN);
      case INT32:
        return DataType.of(Kind.INT);
      case INT64:
        return DataType.of(Kind.LONG);
      case INT96:
        return DataType.of(Kind.TIMESTAMP);
      case FLOAT:
        return DataType.of(Kind.FLOAT);
      case DOUBLE:
        return DataType.of(Kind.DOUBLE);
      case FIXED_LEN_BYTE_ARRAY:
        return DataType.fixed(type.getTypeLength());
      default:
        return DataType.of(Kind.BINARY);
    }
  }
}
