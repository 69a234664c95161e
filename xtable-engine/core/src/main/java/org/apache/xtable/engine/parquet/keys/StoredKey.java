package org.apache.xtable.engine.parquet.keys;

import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Where one file has the values of a key's column. */
final class StoredKey {
  private final ColumnCodes codes;

  /** Null if all rows have the constant. */
  private final @Nullable ColumnDescriptor read;

  /** Null unless the column that is read is the key's own. */
  private final @Nullable StoredValues values;

  private final @Nullable Serializable constant;

  /** The definition level of each field that the file has of the column's path. */
  private final int[] levels;

  private final int depthOfNull;

  private StoredKey(
      ColumnCodes codes,
      @Nullable ColumnDescriptor read,
      @Nullable StoredValues values,
      @Nullable Serializable constant,
      int[] levels,
      int depthOfNull) {
    this.codes = codes;
    this.read = read;
    this.values = values;
    this.constant = constant;
    this.levels = levels;
    this.depthOfNull = depthOfNull;
  }

  /** A constant takes the place of a top-level column, and of a nested one that the file lacks. */
  static StoredKey find(
      MessageType file,
      KeyColumn column,
      ColumnCodes codes,
      boolean isConstant,
      @Nullable Serializable constant) {
    int depth = column.path().size();
    List<Type> found = isConstant && depth == 1 ? List.of() : fieldsAlong(file, column);
    List<String> path = found.stream().map(Type::getName).collect(toList());
    int[] levels = new int[found.size()];
    Arrays.setAll(
        levels, i -> file.getMaxDefinitionLevel(path.subList(0, i + 1).toArray(new String[0])));
    if (found.size() == depth) {
      ColumnDescriptor own = file.getColumnDescription(path.toArray(new String[0]));
      return new StoredKey(
          codes,
          own,
          new StoredValues(column, own.getPrimitiveType(), codes),
          null,
          levels,
          depth - 1);
    }
    boolean lacksOnlyLeaf = found.size() == depth - 1;
    Serializable value = isConstant ? constant : column.fallback();
    boolean mayHaveNullStruct = levels.length > 0 && levels[levels.length - 1] > 0;
    ColumnDescriptor sibling = mayHaveNullStruct ? columnBelow(file, path, column) : null;
    return new StoredKey(codes, sibling, null, lacksOnlyLeaf ? value : null, levels, found.size());
  }

  private static List<Type> fieldsAlong(MessageType file, KeyColumn column) {
    boolean hasIds = hasIds(file);
    List<Type> found = new ArrayList<>();
    GroupType parent = file;
    for (KeyColumn.Step step : column.path()) {
      List<Type> fields = parent.getFields();
      Optional<Type> next;
      if (hasIds) {
        next =
            fields.stream()
                .filter(field -> field.getId() != null && field.getId().intValue() == step.id())
                .findFirst();
      } else if (column.isFoundByPosition()) {
        next =
            found.isEmpty() ? fields.stream().skip(step.id() - 1L).findFirst() : Optional.empty();
      } else {
        next = fields.stream().filter(field -> step.names().contains(field.getName())).findFirst();
      }
      if (next.isEmpty()) {
        break;
      }
      Type field = next.get();
      found.add(field);
      if (field.isRepetition(Type.Repetition.REPEATED)
          || field.isPrimitive() != (found.size() == column.path().size())) {
        throw new IncomparableKeyException(column);
      }
      parent = field.isPrimitive() ? parent : field.asGroupType();
    }
    return found;
  }

  private static boolean hasIds(Type type) {
    return type.getId() != null
        || (!type.isPrimitive()
            && type.asGroupType().getFields().stream().anyMatch(StoredKey::hasIds));
  }

  /** Any column of a struct shows in which rows the struct is null. */
  private static ColumnDescriptor columnBelow(
      MessageType file, List<String> struct, KeyColumn column) {
    return file.getColumns().stream()
        .filter(each -> each.getMaxRepetitionLevel() == 0 && each.getPath().length > struct.size())
        .filter(each -> Arrays.asList(each.getPath()).subList(0, struct.size()).equals(struct))
        .findFirst()
        .orElseThrow(() -> new IncomparableKeyException(column));
  }

  Optional<ColumnDescriptor> column() {
    return Optional.ofNullable(read);
  }

  Optional<StoredValues> values() {
    return Optional.ofNullable(values);
  }

  ColumnCodes codes() {
    return codes;
  }

  /** The code of a row for which the file stores no value of the key's, by its definition level. */
  int codeAtLevel(int level) {
    for (int depth = 0; depth < levels.length; depth++) {
      if (level < levels[depth]) {
        return codes.ofNullAt(depth);
      }
    }
    return constant == null ? codes.ofNullAt(depthOfNull) : codes.ofComparable(constant);
  }
}
