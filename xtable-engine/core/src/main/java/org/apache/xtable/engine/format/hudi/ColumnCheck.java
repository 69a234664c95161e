package org.apache.xtable.engine.format.hudi;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.HeldException;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.TableSchema.Drift;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.ColumnFinder;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.jspecify.annotations.Nullable;

/**
 * Holds a mirror for a file in which Hudi, which finds columns by name, would read other values.
 */
final class ColumnCheck {
  private static final String REWRITE = "Rewrite the table's data files.";

  private final TableDefinition definition;
  private final TableSchema schema;
  private final Footers footers;
  private final boolean needsFooters;
  private @Nullable StoredColumn lastAccepted;

  ColumnCheck(TableDefinition definition, Footers footers) {
    this.definition = definition;
    this.schema = definition.schema();
    this.footers = footers;
    this.needsFooters =
        Arrays.stream(Drift.values()).anyMatch(schema::mayDrift)
            || schema.allFields().entrySet().stream()
                .anyMatch(field -> !isReadFromFolder(field.getKey()) && isAtRisk(field.getValue()));
  }

  private static boolean isAtRisk(Field field) {
    return !field.storedNames().equals(List.of(field.name()))
        || field.type().kind() == Kind.BYTE
        || field.type().kind() == Kind.SHORT;
  }

  private boolean isReadFromFolder(ColumnPath path) {
    return !definition.filesHoldPartitionColumns()
        && definition.partitioning().contains(PartitionField.identity(path));
  }

  boolean needsFooters() {
    return needsFooters;
  }

  void require(DataFile file) {
    if (!needsFooters) {
      return;
    }
    StoredColumn stored = footers.columnsOf(file);
    if (stored.equals(lastAccepted)) {
      return;
    }
    requireReadable(file, stored);
    lastAccepted = stored;
  }

  private void requireReadable(DataFile file, StoredColumn stored) {
    ColumnBinding source = ColumnBinding.ofSource(schema, stored);
    ColumnBinding hudi =
        new ColumnBinding(
            schema,
            stored,
            (path, field, candidates) ->
                isReadFromFolder(path)
                    ? Optional.ofNullable(source.columns().get(path))
                    : ColumnFinder.withName(field.name(), candidates));
    Optional<ColumnPath> misread = source.firstDifference(hudi);
    if (misread.isPresent()) {
      throw new HeldException(
          "Hudi finds columns by name, and "
              + file.location().name()
              + " does not hold column "
              + misread.get()
              + " under its name, or holds another column under it.",
          "Rewrite the table's data files with the present names, and without column mapping.");
    }
    hudi.columns().forEach(this::requireNoSmallInteger);
    hudi.requireRoomForDecimals(file.location(), this::isReadFromFolder);
    hudi.changedTypes()
        .forEach(
            (path, storedType) -> {
              if (!isReadFromFolder(path) && !isWidenedAlike(path, storedType)) {
                throw new HeldException(
                    "Hudi cannot read the "
                        + storedType
                        + " values of "
                        + file.location().name()
                        + " as column "
                        + path
                        + " of type "
                        + schema.field(path).type()
                        + ".",
                    REWRITE);
              }
            });
  }

  /** Hudi's schemas have only int, and its vectorized reader fails on narrower columns. */
  private void requireNoSmallInteger(ColumnPath path, StoredColumn column) {
    LogicalTypeAnnotation annotation = column.parquetType().getLogicalTypeAnnotation();
    if (annotation instanceof IntLogicalTypeAnnotation && !isReadFromFolder(path)) {
      int bits = ((IntLogicalTypeAnnotation) annotation).getBitWidth();
      if (bits < Integer.SIZE) {
        throw HeldException.unsupportedType(path, bits == Byte.SIZE ? "byte" : "short");
      }
    }
  }

  /** Hudi converts only top-level columns, and takes a float to a double by way of its text. */
  private boolean isWidenedAlike(ColumnPath path, DataType stored) {
    DataType declared = schema.field(path).type();

    if (!path.isTopLevel()) {
      return false;
    }
    switch (declared.kind()) {
      case LONG:
      case DOUBLE:
        return stored.kind() == Kind.INT;
      case DECIMAL:
        return stored.kind() == Kind.DECIMAL && stored.scale() == declared.scale();
      default:
        return false;
    }
  }
}
