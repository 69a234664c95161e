package org.apache.xtable.it.exactness.random;

import static org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit.MICROS;
import static org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit.MILLIS;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timestampType;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;
import static org.apache.parquet.schema.Type.Repetition.OPTIONAL;
import static org.apache.parquet.schema.Type.Repetition.REPEATED;
import static org.apache.parquet.schema.Type.Repetition.REQUIRED;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Draws the Parquet schema that some writer might give a table's columns. */
final class ForeignFile {
  /** Which columns carry their field ids. */
  enum Ids {
    ALL,
    NONE,
    NOT_ON_ELEMENTS,
    OF_ANOTHER_TABLE
  }

  private final Random random;
  private final Ids ids;
  private final Function<NestedField, String> storedName;
  private final int oddPercent;

  /** The percentage is the chance of each departure from what the table's own writer does. */
  ForeignFile(Random random, Ids ids, Function<NestedField, String> storedName, int oddPercent) {
    this.random = random;
    this.ids = ids;
    this.storedName = storedName;
    this.oddPercent = oddPercent;
  }

  MessageType schema(List<NestedField> columns) {
    return new MessageType("table", fields(columns));
  }

  private boolean odd() {
    return random.nextInt(100) < oddPercent;
  }

  private boolean odd(int chances) {
    return IntStream.range(0, chances).anyMatch(chance -> odd());
  }

  private List<Type> fields(List<NestedField> fields) {
    List<Type> stored = new ArrayList<>();
    for (NestedField field : fields) {
      String name = storedName.apply(field);
      if (!odd()) {
        stored.add(column(field, odd() ? name.toUpperCase(Locale.ROOT) : name, OPTIONAL, false));
      }
    }
    String extra = RandomSchemas.plainName(random);
    if ((odd() || stored.isEmpty()) && stored.stream().noneMatch(c -> c.getName().equals(extra))) {
      stored.add(Types.optional(INT32).named(extra));
    }
    if (odd()) {
      Collections.shuffle(stored, random);
    }
    return stored;
  }

  private Type column(NestedField field, String name, Repetition repetition, boolean isElement) {
    Type type =
        switch (field.type().typeId()) {
          case STRUCT ->
              Types.buildGroup(repetition)
                  .addFields(fields(field.type().asStructType().fields()).toArray(Type[]::new))
                  .named(name);
          case LIST -> list(field.type().asListType().fields().get(0), name, repetition);
          case MAP -> map(field.type().asMapType().fields(), name, repetition);
          default -> primitive(field, name, repetition);
        };
    return switch (ids) {
      case ALL -> type.withId(field.fieldId());
      case NONE -> type;
      case NOT_ON_ELEMENTS -> isElement ? type : type.withId(field.fieldId());
      case OF_ANOTHER_TABLE -> type.withId(field.fieldId() + 1);
    };
  }

  private Type list(NestedField element, String name, Repetition repetition) {
    if (repetition != REPEATED && !element.type().isListType() && odd()) {
      return column(element, name, REPEATED, true);
    }
    Type repeated;
    if (odd()) {
      repeated = column(element, "array", REPEATED, true);
    } else if (odd(2)) {
      repeated =
          Types.repeatedGroup().addField(column(element, "array", OPTIONAL, true)).named("bag");
    } else {
      String part = odd(2) ? "item" : "element";
      repeated =
          Types.repeatedGroup().addField(column(element, part, OPTIONAL, true)).named("list");
    }
    return Types.buildGroup(repetition)
        .as(LogicalTypeAnnotation.listType())
        .addField(repeated)
        .named(name);
  }

  private Type map(List<NestedField> parts, String name, Repetition repetition) {
    return Types.buildGroup(repetition)
        .as(LogicalTypeAnnotation.mapType())
        .addField(
            Types.repeatedGroup()
                .addField(column(parts.get(0), odd() ? "keys" : "key", REQUIRED, true))
                .addField(column(parts.get(1), odd() ? "values" : "value", OPTIONAL, true))
                .named(odd(2) ? "map" : "key_value"))
        .named(name);
  }

  private Type primitive(NestedField field, String name, Repetition repetition) {
    record Encoding(PrimitiveTypeName type, @Nullable LogicalTypeAnnotation annotation) {}
    Encoding text = new Encoding(BINARY, LogicalTypeAnnotation.stringType());
    Encoding bytes = new Encoding(BINARY, null);
    Encoding integer = new Encoding(INT32, null);
    List<Encoding> encodings =
        switch (field.type().typeId()) {
          case INTEGER ->
              List.of(
                  integer,
                  new Encoding(INT32, LogicalTypeAnnotation.intType(16, true)),
                  new Encoding(INT32, LogicalTypeAnnotation.intType(32, true)));
          case LONG ->
              List.of(
                  new Encoding(INT64, null),
                  integer,
                  new Encoding(INT64, LogicalTypeAnnotation.intType(64, true)));
          case STRING ->
              List.of(
                  text,
                  bytes,
                  new Encoding(BINARY, LogicalTypeAnnotation.enumType()),
                  new Encoding(BINARY, LogicalTypeAnnotation.jsonType()));
          case BINARY -> List.of(bytes, text, new Encoding(FIXED_LEN_BYTE_ARRAY, null));
          case DATE -> List.of(new Encoding(INT32, LogicalTypeAnnotation.dateType()), integer);
          case DECIMAL -> {
            int precision = ((DecimalType) field.type()).precision();
            LogicalTypeAnnotation decimal = LogicalTypeAnnotation.decimalType(2, precision);
            yield List.of(
                new Encoding(precision < 10 ? INT32 : INT64, decimal),
                new Encoding(FIXED_LEN_BYTE_ARRAY, decimal),
                new Encoding(BINARY, decimal),
                new Encoding(INT64, decimal));
          }
          default -> {
            boolean hasZone = ((TimestampType) field.type()).shouldAdjustToUTC();
            yield List.of(
                new Encoding(INT64, timestampType(hasZone, MICROS)),
                new Encoding(INT64, timestampType(!hasZone, MICROS)),
                new Encoding(INT64, timestampType(hasZone, MILLIS)),
                new Encoding(INT96, null));
          }
        };
    Encoding chosen = encodings.get(odd(3) ? random.nextInt(encodings.size()) : 0);
    return Types.primitive(chosen.type(), repetition)
        .length(chosen.type() == FIXED_LEN_BYTE_ARRAY ? RandomRows.FIXED_BYTES : 0)
        .as(chosen.annotation())
        .named(name);
  }
}
