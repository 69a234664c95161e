package org.apache.xtable.engine.parquet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.xtable.engine.calendar.FileCalendar;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.jspecify.annotations.Nullable;

/** A column as a Parquet file holds it, with the wrapper groups of lists and maps taken out. */
public final class StoredColumn implements DataFile.Layout {
  private static final long BYTES_PER_COLUMN = 500;

  private final Type type;
  private final List<String> parquetPath;
  private final FileCalendar calendar;
  private final boolean boundsSkipNaN;
  private final boolean isBareList;
  private final Optional<DataType> primitiveType;
  private final long heapBytes;
  private final List<StoredColumn> children = new ArrayList<>();
  private final Map<Integer, List<StoredColumn>> childrenById = new HashMap<>(0);
  private final Map<String, List<StoredColumn>> childrenByLowerName = new HashMap<>(0);

  /** A repeated field outside a LIST group is a bare list: it is both list and element. */
  private StoredColumn(
      Type type,
      List<String> parquetPath,
      FileCalendar calendar,
      boolean boundsSkipNaN,
      boolean mayBeBareList) {
    this.type = type;
    this.parquetPath = parquetPath;
    this.calendar = calendar;
    this.boundsSkipNaN = boundsSkipNaN;
    this.isBareList = mayBeBareList && type.isRepetition(Type.Repetition.REPEATED);
    this.primitiveType =
        type.isPrimitive() && !isBareList
            ? StoredTypes.of(type.asPrimitiveType())
            : Optional.empty();
    if (isBareList) {
      add(new StoredColumn(type, parquetPath, calendar, boundsSkipNaN, false));
    } else if (!type.isPrimitive()) {
      GroupType group = type.asGroupType();
      boolean wrapped = isMap(group) || (isList(group) && wrapsElement(group));
      GroupType parent = wrapped ? group.getType(0).asGroupType() : group;
      List<String> parentPath = wrapped ? append(parquetPath, parent) : parquetPath;
      for (Type child : parent.getFields()) {
        add(
            new StoredColumn(
                child,
                append(parentPath, child),
                calendar,
                boundsSkipNaN,
                wrapped || !isList(group)));
      }
    }
    this.heapBytes = BYTES_PER_COLUMN + children.stream().mapToLong(StoredColumn::heapBytes).sum();
  }

  @Override
  public long heapBytes() {
    return heapBytes;
  }

  static StoredColumn root(MessageType schema, FileCalendar calendar, boolean boundsSkipNaN) {
    return new StoredColumn(schema, List.of(), calendar, boundsSkipNaN, false);
  }

  /** The root of a file's schema. */
  public static StoredColumn rootOf(FileMetaData footer) {
    return root(
        footer.getSchema(),
        FileCalendar.of(footer.getKeyValueMetaData()),
        skipsNaN(footer.getCreatedBy()));
  }

  /** Whether a writer leaves NaN out of bounds. Parquet's Java writer and Trino's let it in. */
  public static boolean skipsNaN(@Nullable String writer) {
    return writer == null || !writer.startsWith("parquet-mr");
  }

  private void add(StoredColumn child) {
    children.add(child);
    child
        .id()
        .ifPresent(id -> childrenById.computeIfAbsent(id, key -> new ArrayList<>(1)).add(child));
    String lowerName = child.name().toLowerCase(Locale.ROOT);
    childrenByLowerName.computeIfAbsent(lowerName, key -> new ArrayList<>(1)).add(child);
  }

  private static List<String> append(List<String> path, Type child) {
    List<String> longer = new ArrayList<>(path);
    longer.add(child.getName());
    return longer;
  }

  private static boolean isList(Type type) {
    return type.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation;
  }

  private static boolean isMap(GroupType group) {
    LogicalTypeAnnotation annotation = group.getLogicalTypeAnnotation();
    return (annotation instanceof MapLogicalTypeAnnotation
            || annotation instanceof MapKeyValueTypeAnnotation)
        && group.getFieldCount() == 1
        && !group.getType(0).isPrimitive();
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

  public List<StoredColumn> childrenWithId(int id) {
    return childrenById.getOrDefault(id, List.of());
  }

  /** Ignores case, as Spark does. Spark fails if several columns match. */
  public List<StoredColumn> childrenNamedInAnyCase(String name) {
    return childrenByLowerName.getOrDefault(name.toLowerCase(Locale.ROOT), List.of());
  }

  /** Whether this is a struct, list or map of the given kind, with all the parts of one. */
  public boolean isNestedAs(Kind kind) {
    if (isBareList || type.isPrimitive()) {
      return isBareList && kind == Kind.LIST;
    }
    if (isMap(type.asGroupType())) {
      return kind == Kind.MAP && children.size() == 2;
    }
    return isList(type) ? kind == Kind.LIST && children.size() == 1 : kind == Kind.STRUCT;
  }

  /** Whether this column or any below it has a field id. */
  public boolean hasIds() {
    return type.getId() != null || children.stream().anyMatch(StoredColumn::hasIds);
  }

  /** The type of a primitive column. Empty for a nested one, or a type outside the model. */
  public Optional<DataType> primitiveType() {
    return primitiveType;
  }

  FileCalendar calendar() {
    return calendar;
  }

  boolean boundsSkipNaN() {
    return boundsSkipNaN;
  }

  /** Whether this is a repeated field outside a LIST group. */
  public boolean isBareList() {
    return isBareList;
  }

  public boolean isTwoLevelList() {
    return isBareList || (isList(type) && !wrapsElement(type.asGroupType()));
  }

  /** Whether the file marks an integer as having 8 or 16 bits. */
  public boolean isSmallInteger() {
    return type.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation
        && ((IntLogicalTypeAnnotation) type.getLogicalTypeAnnotation()).getBitWidth()
            < Integer.SIZE;
  }

  /** Present if the file marks the column as a UUID, a time or a nanosecond timestamp. */
  public Optional<DataType> standInType() {
    return isBareList ? Optional.empty() : StoredTypes.standInFor(type);
  }

  public boolean isInt96() {
    return type.isPrimitive()
        && type.asPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96;
  }

  public boolean isMillisecondTimestamp() {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    return annotation instanceof TimestampLogicalTypeAnnotation
        && ((TimestampLogicalTypeAnnotation) annotation).getUnit() == TimeUnit.MILLIS;
  }

  /** The column in Parquet's own terms, for the details that one format's readers care about. */
  public Type parquetType() {
    return type;
  }

  /** The names from the file's root down to the column, with those of the wrapper groups. */
  public List<String> parquetPath() {
    return parquetPath;
  }
}
