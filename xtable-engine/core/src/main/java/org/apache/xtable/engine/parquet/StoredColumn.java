package org.apache.xtable.engine.parquet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.xtable.engine.model.DataType;

/** A column as a Parquet file holds it, with the wrapper groups of lists and maps taken out. */
public final class StoredColumn {
  private final Type type;
  private final List<String> parquetPath;
  private final boolean julian;
  private final List<StoredColumn> children = new ArrayList<>();

  private StoredColumn(Type type, List<String> parquetPath, boolean julian) {
    this.julian = julian;
    this.type = type;
    this.parquetPath = parquetPath;
    if (!type.isPrimitive()) {
      GroupType group = type.asGroupType();
      boolean wrapped = isMap(group) || (isList(group) && wrapsElement(group));
      GroupType parent = wrapped ? group.getType(0).asGroupType() : group;
      List<String> parentPath = wrapped ? append(parquetPath, parent) : parquetPath;
      parent
          .getFields()
          .forEach(
              child -> children.add(new StoredColumn(child, append(parentPath, child), julian)));
    }
  }

  static StoredColumn root(MessageType schema, boolean julian) {
    return new StoredColumn(schema, List.of(), julian);
  }

  private static List<String> append(List<String> path, Type child) {
    List<String> longer = new ArrayList<>(path);
    longer.add(child.getName());
    return longer;
  }

  private static boolean isList(GroupType group) {
    return group.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation;
  }

  private static boolean isMap(GroupType group) {
    LogicalTypeAnnotation annotation = group.getLogicalTypeAnnotation();
    return annotation instanceof MapLogicalTypeAnnotation
        || annotation instanceof MapKeyValueTypeAnnotation;
  }

  /** Parquet's rules for telling a three-level list from the older two-level ones. */
  private static boolean wrapsElement(GroupType list) {
    Type repeated = list.getType(0);
    return !repeated.isPrimitive()
        && repeated.asGroupType().getFieldCount() == 1
        && !repeated.getName().equals("array")
        && !repeated.getName().equals(list.getName() + "_tuple");
  }

  public String name() {
    return type.getName();
  }

  public Optional<Integer> id() {
    return Optional.ofNullable(type.getId()).map(Type.ID::intValue);
  }

  public List<StoredColumn> children() {
    return Collections.unmodifiableList(children);
  }

  /** Whether this column or any below it has a field id. */
  public boolean hasIds() {
    return type.getId() != null || children.stream().anyMatch(StoredColumn::hasIds);
  }

  /** The type of a primitive column. Empty for a nested one, or a type outside the model. */
  public Optional<DataType> primitiveType() {
    return type.isPrimitive() ? StoredTypes.of(type.asPrimitiveType()) : Optional.empty();
  }

  /** Whether Spark wrote early dates in the Julian calendar, as it did before version 3. */
  public boolean usesJulianCalendar() {
    return julian;
  }

  public boolean isTwoLevelList() {
    return !type.isPrimitive() && isList(type.asGroupType()) && !wrapsElement(type.asGroupType());
  }

  public boolean isMillisecondTimestamp() {
    return type.isPrimitive() && StoredTypes.isMillisecondTimestamp(type.asPrimitiveType());
  }

  /** The column in Parquet's own terms, for the details that one format's readers care about. */
  public Type parquetType() {
    return type;
  }

  List<String> parquetPath() {
    return parquetPath;
  }
}
