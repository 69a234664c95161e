package org.apache.xtable.engine.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.xtable.engine.convert.Conversion;
import org.apache.xtable.engine.convert.Conversions;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.jspecify.annotations.Nullable;

/** Which of a file's columns a reader takes for each field of a schema. */
public final class ColumnBinding {

  private final TableSchema schema;
  private final ColumnFinder finder;
  private final Predicate<ColumnPath> skipped;
  private final Map<ColumnPath, StoredColumn> columns = new LinkedHashMap<>();
  private final Map<ColumnPath, StoredVariant> variants = new LinkedHashMap<>();
  private final List<ColumnPath> missing = new ArrayList<>();
  private final Set<ColumnPath> ambiguous = new HashSet<>();
  private final boolean isByPosition;
  private boolean leavesColumnsUnread;
  private @Nullable Map<ColumnPath, DataType> changedTypes;
  private @Nullable List<ColumnPath> binaryDecimals;

  /** The skipped fields are those that the reader does not take from the file. */
  ColumnBinding(
      TableSchema schema, StoredColumn file, ColumnFinder finder, Predicate<ColumnPath> skipped) {
    this.schema = schema;
    this.finder = finder;
    this.skipped = skipped;
    this.isByPosition = schema.lookup() == TableSchema.Lookup.BY_ID_OR_POSITION && !file.hasIds();
    bind(ColumnPath.ROOT, DataType.struct(schema.fields()), file);
  }

  /** The binding that the source's own reader makes. */
  public static ColumnBinding ofSource(TableSchema schema, StoredColumn file) {
    return new ColumnBinding(schema, file, ColumnFinder.ofSource(schema, file), column -> false);
  }

  private void bind(ColumnPath parent, DataType type, StoredColumn stored) {
    List<ColumnPath> paths = schema.childrenOf(parent);
    Set<StoredColumn> unread = new HashSet<>(stored.children());
    for (int i = 0; i < type.children().size(); i++) {
      Field field = type.children().get(i);
      ColumnPath path = paths.get(i);
      List<StoredColumn> found =
          type.isCollection()
              ? List.of(stored.children().get(i))
              : finder.find(path, field, stored);
      found.forEach(unread::remove);
      if (!skipped.test(path)) {
        take(path, field.type(), found);
      }
    }
    leavesColumnsUnread |= !unread.isEmpty();
  }

  private void take(ColumnPath path, DataType type, List<StoredColumn> found) {
    if (found.isEmpty()) {
      missing.add(path);
      return;
    }
    if (found.size() > 1) {
      ambiguous.add(path);
    }
    StoredColumn column = found.get(0);
    columns.put(path, column);
    if (type.kind() == Kind.VARIANT) {
      variants.put(path, new StoredVariant(column));
    } else if (column.isNestedAs(type.kind())) {
      bind(path, type, column);
    }
  }

  /** The fields that the file holds. */
  public Map<ColumnPath, StoredColumn> columns() {
    return Collections.unmodifiableMap(columns);
  }

  public StoredColumn column(ColumnPath path) {
    return requireNonNull(columns.get(path));
  }

  /** The variants among {@link #columns}. */
  public Map<ColumnPath, StoredVariant> variants() {
    return Collections.unmodifiableMap(variants);
  }

  /** Whether the field is itself a map's key or value. */
  public boolean isInMap(ColumnPath path) {
    return !path.isTopLevel() && schema.field(path.parent()).type().kind() == Kind.MAP;
  }

  /** The fields that the file lacks, though it holds their parents. */
  public List<ColumnPath> missingFields() {
    return Collections.unmodifiableList(missing);
  }

  /** The structs below which no column is read. Readers disagree on whether those are null. */
  List<ColumnPath> emptiedStructs() {
    return schema.kinds().contains(Kind.STRUCT)
        ? columns.keySet().stream().filter(this::isEmptied).collect(toList())
        : List.of();
  }

  public boolean isEmptied(ColumnPath path) {
    return schema.field(path).type().kind() == Kind.STRUCT
        && column(path).isNestedAs(Kind.STRUCT)
        && !readsValues(path);
  }

  /**
   * Whether the source's format says that such a struct is one of nulls. Iceberg's does, for a file
   * in which it can find a struct's fields.
   */
  public boolean keepsEmptiedStructs() {
    return !schema.lookup().isSparks() && !isByPosition;
  }

  /** Whether several of the file's columns match the field. */
  public boolean isAmbiguous(ColumnPath path) {
    return ambiguous.contains(path);
  }

  public void requireKnownVariant(Location file, ColumnPath path) {
    requireNonNull(variants.get(path)).requireKnownToSource(file, path, schema);
  }

  /** What the source's reader makes of a scalar field's values. Empty if it has no one answer. */
  public Optional<Conversion> conversion(ColumnPath path) {
    StoredColumn column = column(path);
    if (!column.parquetType().isPrimitive() || column.isBareList()) {
      return Optional.empty();
    }
    if (hasOtherUnit(path)) {
      return isRelabelled(path) ? Optional.of(Conversions.OF_MILLISECONDS) : Optional.empty();
    }
    return new Conversions(schema, column.parquetType().asPrimitiveType(), column.calendar())
        .of(column.primitiveType().or(column::standInType), schema.field(path));
  }

  /** Whether a field counts milliseconds, and the file's label for its column does not say so. */
  public boolean hasOtherUnit(ColumnPath path) {
    return schema.field(path).countsMilliseconds()
        && !column(path).isMillisecondTimestamp()
        && !column(path).isInt96();
  }

  /** Hudi corrects the two labels that its releases got wrong, and finds columns by their paths. */
  private boolean isRelabelled(ColumnPath path) {
    StoredColumn column = column(path);
    Kind wrong = schema.field(path).type().kind() == Kind.TIMESTAMP ? Kind.TIMESTAMP : Kind.LONG;
    return column.primitiveType().equals(Optional.of(DataType.of(wrong)))
        && column.parquetPath().equals(path.names());
  }

  void requireTrueUnits() {
    for (ColumnPath path : columns.keySet()) {
      if (hasOtherUnit(path)) {
        throw Holds.MISLABELLED_MILLISECONDS.held(path).endedBySideFiles(isRelabelled(path));
      }
    }
  }

  /** Whether the source's reader can take each column for its field's type. */
  boolean isConvertible() {
    return columns.keySet().stream()
        .allMatch(
            path -> {
              DataType type = schema.field(path).type();
              return type.isScalar()
                  ? conversion(path).isPresent()
                  : !type.isNested() || column(path).isNestedAs(type.kind());
            });
  }

  private boolean readsValues(ColumnPath path) {
    DataType type = schema.field(path).type();
    return columns.containsKey(path)
        && (!type.isNested()
            || type.children().stream().anyMatch(child -> readsValues(path.child(child.name()))));
  }

  public boolean leavesColumnsUnread() {
    return leavesColumnsUnread;
  }

  /** The first field that two readers take from different columns, or that matches several. */
  Optional<ColumnPath> firstDifference(ColumnBinding other) {
    for (ColumnPath path : schema.allFields().keySet()) {
      if (ambiguous.contains(path)
          || other.ambiguous.contains(path)
          || !Objects.equals(columns.get(path), other.columns.get(path))) {
        return Optional.of(path);
      }
    }
    return Optional.empty();
  }

  /**
   * The fields that the file holds as another type than the schema's, with the stored type.
   *
   * @throws HeldException for a column that no mirror could read as the source does
   */
  public Map<ColumnPath, DataType> changedTypes() {
    if (changedTypes == null) {
      Map<ColumnPath, DataType> changed = new LinkedHashMap<>();
      columns.forEach(
          (path, column) -> changedType(path, column).ifPresent(type -> changed.put(path, type)));
      changedTypes = Collections.unmodifiableMap(changed);
    }
    return changedTypes;
  }

  /** The type that the file holds a field as. Empty if no mirror could read that. */
  Optional<DataType> storedType(ColumnPath path) {
    try {
      return Optional.of(changedType(path, column(path)).orElse(schema.field(path).type()));
    } catch (HeldException leftToTheCheck) {
      return Optional.empty();
    }
  }

  private Optional<DataType> changedType(ColumnPath path, StoredColumn column) {
    DataType declared = schema.field(path).type();
    if (column.isNestedAs(declared.kind()) || variants.containsKey(path)) {
      return Optional.empty();
    }
    if (declared.isUnsupported()) {
      throw Holds.UNSUPPORTED_TYPE.held(path, declared);
    }
    DataType stored = column.primitiveType().orElse(null);
    // Some writers leave the logical type out. In any other unit, the number would be another.
    if (declared.isStandIn()
        && (declared.plain().equals(stored)
            || column.standInType().equals(Optional.of(declared)))) {
      return Optional.empty();
    }
    if (stored == null || declared.isStandIn()) {
      String inParquet = column.parquetType().toString().replaceAll("\\s+", " ");
      throw Holds.STORED_TYPE.held(path, declared, "a data file", "\"" + inParquet + "\"");
    }
    boolean isSmallInteger = declared.kind() == Kind.BYTE || declared.kind() == Kind.SHORT;
    return stored.equals(declared) || (isSmallInteger && stored.kind() == Kind.INT)
        ? Optional.empty()
        : Optional.of(stored);
  }

  /** Whether Spark's Parquet reader takes a changed type's stored values as they are. */
  public boolean isSameToSpark(ColumnPath path) {
    Kind stored = requireNonNull(changedTypes().get(path)).kind();
    switch (schema.field(path).type().kind()) {
      case STRING:
        return stored == Kind.BINARY;
      case BINARY:
        return stored == Kind.STRING || stored == Kind.FIXED;
      case TIMESTAMP:
        // Spark 3 refuses the reverse, a stored TIMESTAMP read as TIMESTAMP_NTZ.
        return stored == Kind.TIMESTAMP_NTZ;
      default:
        return false;
    }
  }

  public void requireDecimalsForSpark(Location file) {
    if (!binaryDecimals().isEmpty()) {
      ColumnPath path = binaryDecimals().get(0);
      throw Holds.STORED_TYPE.held(path, schema.field(path).type(), file, DataType.of(Kind.BINARY));
    }
  }

  /** Spark's vectorized reader fails on a short decimal that is stored with a varying length. */
  public List<ColumnPath> binaryDecimals() {
    if (binaryDecimals == null) {
      binaryDecimals =
          schema.kinds().contains(Kind.DECIMAL)
              ? columns.keySet().stream().filter(this::isBinaryDecimal).collect(toList())
              : List.of();
    }
    return binaryDecimals;
  }

  private boolean isBinaryDecimal(ColumnPath path) {
    DataType declared = schema.field(path).type();
    return declared.kind() == Kind.DECIMAL
        && declared.precision() <= DataType.DIGITS_IN_A_LONG
        && column(path).parquetType().asPrimitiveType().getPrimitiveTypeName()
            == PrimitiveTypeName.BINARY;
  }

  /**
   * The hold for a decimal column that was widened past what this file's physical type can store.
   * Spark casts a filter's value to that type without a check for overflow, and would skip row
   * groups that match.
   */
  public Optional<HeldException> outgrownDecimal(Location file) {
    for (Map.Entry<ColumnPath, DataType> stored : changedTypes().entrySet()) {
      ColumnPath path = stored.getKey();
      DataType declared = schema.field(path).type();
      if (stored.getValue().kind() == Kind.DECIMAL
          && schema.scalarFields().containsKey(path)
          && declared.precision()
              > StoredTypes.decimalDigits(column(path).parquetType().asPrimitiveType())) {
        return Optional.of(Holds.STORED_TYPE.held(path, declared, file, stored.getValue()));
      }
    }
    return Optional.empty();
  }
}
