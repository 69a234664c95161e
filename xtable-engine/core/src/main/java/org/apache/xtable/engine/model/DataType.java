package org.apache.xtable.engine.model;

import static java.util.Objects.requireNonNullElse;

import com.google.auto.value.AutoValue;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A column's type. A list has one child, its element, and a map has two, its key and value, so that
 * all nested types are walked alike.
 */
@AutoValue
public abstract class DataType implements Serializable {
  /** The highest precision of a decimal whose every value fits in 64 bits. */
  public static final int DIGITS_IN_A_LONG = 18;

  private static final long serialVersionUID = 1L;

  /** The types that at least two formats share. */
  public enum Kind {
    BOOLEAN,
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    STRING,
    BINARY,
    FIXED,
    DATE,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    /** A value of any shape, which a file stores as a group of several columns. */
    VARIANT,
    STRUCT,
    LIST,
    MAP
  }

  private static DataType create(Kind kind, int size, int scale, List<Field> children) {
    return new AutoValue_DataType(kind, scale, List.copyOf(children), size, null);
  }

  private static DataType standIn(Kind kind, int size, String original) {
    return new AutoValue_DataType(kind, 0, List.of(), size, original);
  }

  /** A type that has no parameters. */
  public static DataType of(Kind kind) {
    return create(kind, 0, 0, List.of());
  }

  public static DataType decimal(int precision, int scale) {
    return create(Kind.DECIMAL, precision, scale, List.of());
  }

  public static DataType fixed(int length) {
    return create(Kind.FIXED, length, 0, List.of());
  }

  /** A UUID, which mirrors show as its 16 bytes. */
  public static DataType uuid() {
    return standIn(Kind.FIXED, 2 * Long.BYTES, "uuid");
  }

  /** A time of day, which mirrors show as microseconds since midnight. */
  public static DataType time() {
    return standIn(Kind.LONG, 0, "time");
  }

  /** A timestamp with or without a zone, which mirrors show as nanoseconds since 1970. */
  public static DataType nanosecondTimestamp() {
    return standIn(Kind.LONG, 0, "timestamp_ns");
  }

  /** A variant that a side file stores in the layout of a shredded one. */
  public static DataType shreddedVariant() {
    return standIn(Kind.VARIANT, 0, "shredded_variant");
  }

  /** A type whose values no mirror can show. Until a file holds it, it is a string of nulls. */
  public static DataType unsupported(String name) {
    return standIn(Kind.STRING, 0, name);
  }

  public static DataType struct(List<Field> fields) {
    return create(Kind.STRUCT, 0, 0, fields);
  }

  /** The element's name is {@link Field#ELEMENT}. */
  public static DataType list(Field element) {
    return create(Kind.LIST, 0, 0, List.of(element));
  }

  /** The names are {@link Field#KEY} and {@link Field#VALUE}. */
  public static DataType map(Field key, Field value) {
    return create(Kind.MAP, 0, 0, List.of(key, value));
  }

  public DataType withChildren(List<Field> children) {
    return create(kind(), size(), scale(), children);
  }

  public abstract Kind kind();

  public int precision() {
    return size();
  }

  public abstract int scale();

  /** The fewest bytes that hold any value of a decimal, with its sign. */
  public int decimalBytes() {
    return BigInteger.TEN.pow(precision()).bitLength() / Byte.SIZE + 1;
  }

  /** The number of bytes in a fixed value. */
  public int length() {
    return size();
  }

  public abstract List<Field> children();

  abstract int size();

  abstract @Nullable String original();

  /** Whether the kind is only what mirrors declare in place of a type that they lack. */
  public boolean isStandIn() {
    return original() != null;
  }

  public boolean isUnsupported() {
    return isStandIn() && kind() == Kind.STRING;
  }

  /** The type as a mirror declares it. */
  public DataType plain() {
    return create(kind(), size(), scale(), children());
  }

  public boolean isNested() {
    return kind() == Kind.STRUCT || isCollection();
  }

  /** Whether a value is one of a single Parquet column, which can have statistics. */
  public boolean isScalar() {
    return !isNested() && kind() != Kind.VARIANT;
  }

  public boolean isCollection() {
    return kind() == Kind.LIST || kind() == Kind.MAP;
  }

  public boolean isFloatingPoint() {
    return kind() == Kind.FLOAT || kind() == Kind.DOUBLE;
  }

  @Override
  public final String toString() {
    String name = requireNonNullElse(original(), kind().name().toLowerCase(Locale.ROOT));
    return kind() == Kind.DECIMAL ? name + "(" + size() + "," + scale() + ")" : name;
  }
}
