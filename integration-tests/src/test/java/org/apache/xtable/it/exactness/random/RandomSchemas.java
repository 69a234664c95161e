package org.apache.xtable.it.exactness.random;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Draws schemas and changes to them. The few names make it likely that one is used again. */
final class RandomSchemas {
  private static final List<String> PLAIN_NAMES = List.of("a", "b", "c", "d", "key", "element");
  private static final List<String> ODD_NAMES =
      List.of(
          "A",
          "userName",
          "a b",
          "a.b",
          "größe",
          "1st",
          "array",
          "list",
          "col-2",
          "_file",
          "_FILE",
          "_pos",
          "_deleted",
          "_spec_id",
          "_partition",
          "_row_id",
          "_last_updated_sequence_number",
          "_metadata",
          "_change_type",
          "_commit_version",
          "_tmp_metadata_row_index",
          "__delta_internal_is_row_deleted",
          "_hoodie_commit_time",
          "_HOODIE_RECORD_KEY",
          "_hoodie_is_deleted",
          "_hoodie_operation");
  private static final List<Type> PRIMITIVES =
      List.of(
          Types.IntegerType.get(),
          Types.IntegerType.get(),
          Types.LongType.get(),
          Types.StringType.get(),
          Types.BinaryType.get(),
          Types.DateType.get(),
          Types.DecimalType.of(7, 2),
          Types.TimestampType.withZone(),
          Types.TimestampType.withoutZone());

  private final Random random;
  private int lastId;

  RandomSchemas(Random random) {
    this.random = random;
  }

  static String plainName(Random random) {
    return PLAIN_NAMES.get(random.nextInt(PLAIN_NAMES.size()));
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private String name() {
    return random.nextInt(100) < 10 ? any(ODD_NAMES) : plainName(random);
  }

  private int nextId() {
    return ++lastId;
  }

  Schema schema() {
    List<NestedField> columns = new ArrayList<>(fields(4, 2));
    columns.add(NestedField.optional(nextId(), RandomRows.PARTITION, Types.IntegerType.get()));
    return new Schema(columns);
  }

  private List<NestedField> fields(int most, int depth) {
    return Stream.generate(this::name)
        .limit(1 + random.nextInt(most))
        .distinct()
        .map(name -> NestedField.optional(nextId(), name, type(depth)))
        .toList();
  }

  private Type type(int depth) {
    return switch (depth == 0 ? -1 : random.nextInt(10)) {
      case 0, 1 -> Types.StructType.of(fields(2, depth - 1));
      case 2 -> Types.ListType.ofOptional(nextId(), type(depth - 1));
      case 3 ->
          Types.MapType.ofOptional(nextId(), nextId(), Types.StringType.get(), type(depth - 1));
      default -> any(PRIMITIVES);
    };
  }

  /** Stages one change and describes it. Throws as Iceberg does if the change is not allowed. */
  String change(Schema schema, UpdateSchema update) {
    NestedField field =
        any(
            TypeUtil.indexById(schema.asStruct()).values().stream()
                .filter(each -> !each.name().equals(RandomRows.PARTITION))
                .sorted(Comparator.comparing(NestedField::fieldId))
                .toList());
    String path = schema.findColumnName(field.fieldId());
    String parent = field.type().isStructType() ? path : null;
    String name = name();
    switch (random.nextInt(10)) {
      case 0, 1, 2 -> update.addColumn(parent, name, type(1));
      case 3, 4, 5 -> update.deleteColumn(path);
      case 6, 7 -> update.renameColumn(path, name);
      case 8 -> update.addColumn(parent, name, Types.IntegerType.get(), null, Literal.of(42));
      default ->
          update.updateColumn(
              path,
              field.type().typeId() == Type.TypeID.DECIMAL
                  ? Types.DecimalType.of(15, 2)
                  : Types.LongType.get());
    }
    Schema changed = update.apply();
    boolean hasEmptyStruct =
        TypeUtil.indexById(changed.asStruct()).values().stream()
            .anyMatch(
                each ->
                    each.type().isStructType() && each.type().asStructType().fields().isEmpty());
    if (hasEmptyStruct || changed.columns().size() < 2) {
      throw new IllegalArgumentException("Parquet cannot store an empty struct");
    }
    return changed.asStruct().toString();
  }
}
