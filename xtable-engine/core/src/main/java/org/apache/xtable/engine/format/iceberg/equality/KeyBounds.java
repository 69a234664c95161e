package org.apache.xtable.engine.format.iceberg.equality;

import java.nio.ByteBuffer;
import java.util.Comparator;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergValues;
import org.apache.xtable.engine.model.DataType;
import org.jspecify.annotations.Nullable;

/** What a manifest entry says about the values of one of a key's columns. */
final class KeyBounds {
  private final Comparator<Object> order;
  private final @Nullable Object lower;
  private final @Nullable Object upper;
  private final boolean mayHaveNull;
  private final boolean hasOnlyNulls;

  KeyBounds(Types.NestedField field, ManifestEntry file) {
    Type type = comparedAs(field.type());
    this.order = Comparators.forType(type.asPrimitiveType());
    this.lower = bound(type, file.lowerBounds().bound(field.fieldId()));
    this.upper = bound(type, file.upperBounds().bound(field.fieldId()));
    Long nulls = file.nullValueCounts().count(field.fieldId());
    this.mayHaveNull = field.isOptional() && (nulls == null || nulls > 0);
    this.hasOnlyNulls =
        field.isOptional()
            && nulls != null
            && nulls.equals(file.valueCounts().count(field.fieldId()));
  }

  /** Text has the order of its bytes, and a bound may be cut inside a character. */
  private static Type comparedAs(Type type) {
    return type.typeId() == Type.TypeID.STRING ? Types.BinaryType.get() : type;
  }

  private static @Nullable Object bound(Type type, byte @Nullable [] bytes) {
    return bytes == null || !fits(type, bytes.length)
        ? null
        : Conversions.fromByteBuffer(type, ByteBuffer.wrap(bytes));
  }

  /** Iceberg's reader goes by a UUID's bounds too, though it orders them unlike Parquet. */
  private static boolean fits(Type type, int length) {
    return type.typeId() == Type.TypeID.UUID
        ? length == DataType.uuid().length()
        : IcebergValues.fits(type, length);
  }

  boolean mayShareAValueWith(KeyBounds other) {
    if (mayHaveNull && other.mayHaveNull) {
      return true;
    }
    if (hasOnlyNulls || other.hasOnlyNulls) {
      return false;
    }
    return !hasBothEnds() || !other.hasBothEnds() || !(endsBelow(other) || other.endsBelow(this));
  }

  boolean hasBothEnds() {
    return lower != null && upper != null;
  }

  /** Whether every value lies between the ends, so that none is null. */
  boolean isRangeOfValues() {
    return hasBothEnds() && !mayHaveNull;
  }

  // Those below are only for bounds that have both ends.

  boolean endsBelow(KeyBounds other) {
    return order.compare(upper, other.lower) < 0;
  }

  int compareLower(KeyBounds other) {
    return order.compare(lower, other.lower);
  }

  KeyBounds orHigher(KeyBounds other) {
    return order.compare(upper, other.upper) < 0 ? other : this;
  }
}
