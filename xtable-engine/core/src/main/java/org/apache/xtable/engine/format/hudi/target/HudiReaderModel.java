package org.apache.xtable.engine.format.hudi.target;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.hold.Statements.Goal;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.ColumnFinder;
import org.apache.xtable.engine.parquet.MirrorReader;
import org.apache.xtable.engine.parquet.StoredColumn;

/** Predicts which column of a Parquet file Hudi's Spark reader takes for each field, and how. */
final class HudiReaderModel implements MirrorReader {
  private final TableDefinition definition;
  private final TableSchema schema;

  HudiReaderModel(TableDefinition definition) {
    this.definition = definition;
    this.schema = definition.schema();
  }

  @Override
  public ColumnFinder finder(StoredColumn file) {
    return (path, field, struct) -> struct.childrenNamedInAnyCase(field.name());
  }

  @Override
  public boolean takesFromPartition(ColumnPath column) {
    return !definition.filesHoldPartitionColumns()
        && definition.partitioning().contains(PartitionField.identity(column));
  }

  @Override
  public boolean convertsJulianDates() {
    return true;
  }

  @Override
  public RuntimeException misread(
      DataFile file, StoredColumn stored, ColumnPath column, Optional<Remedy> ownRemedy) {
    Field field = schema.field(column);
    boolean keptName = field.storedNames().equals(List.of(field.name()));
    Goal goal = keptName ? Goal.PRESENT_SCHEMA : Goal.PLAIN_NAMES;
    Remedy rewrite = Remedy.rewriteFiles(HudiHolds.COLUMN_RENAMED.remedy().advice(), goal);
    return HudiHolds.COLUMN_RENAMED
        .held(file.location().name(), column)
        .with(ownRemedy.orElse(rewrite));
  }

  @Override
  public void requireReadable(DataFile file, StoredColumn stored, ColumnBinding binding) {
    binding.columns().forEach(this::requireNoSmallInteger);
    requireTypesThatSparkHas(ColumnPath.ROOT, stored, binding);
    Optional<HeldException> outgrown = binding.outgrownDecimal(file.location());
    if (outgrown.isPresent()) {
      throw outgrown.get();
    }
    for (Map.Entry<ColumnPath, DataType> changed : binding.changedTypes().entrySet()) {
      ColumnPath path = changed.getKey();
      DataType type = changed.getValue();
      if (!binding.isSameToSpark(path) && !(path.isTopLevel() && isWidenedAlike(path, type))) {
        throw Holds.STORED_TYPE.held(path, schema.field(path).type(), file.location(), type);
      }
    }
    binding.requireDecimalsForSpark(file.location());
  }

  /** Hudi has Spark convert a file's whole schema, so even a dropped column fails every query. */
  private static void requireTypesThatSparkHas(
      ColumnPath parent, StoredColumn stored, ColumnBinding binding) {
    for (StoredColumn column : stored.children()) {
      ColumnPath path = parent.child(column.name());
      Optional<DataType> type = column.standInType();
      if (type.isPresent()) {
        throw Holds.UNSUPPORTED_TYPE
            .held(path, type.get())
            .withIf(!binding.columns().containsValue(column), Remedy.rewriteFiles());
      }
      requireTypesThatSparkHas(path, column, binding);
    }
  }

  /** Hudi's schemas have only int, and its vectorized reader fails on narrower columns. */
  private void requireNoSmallInteger(ColumnPath path, StoredColumn column) {
    if (column.isSmallInteger()) {
      Kind declared = schema.field(path).type().kind();
      throw HudiHolds.SMALL_INTEGER
          .held(path)
          .endedBy(sql -> sql.changeType(path, "INT"))
          .withIf(declared != Kind.BYTE && declared != Kind.SHORT, Remedy.rewriteFiles());
    }
  }

  /** Whether Hudi widens a top-level column exactly. It converts floats by way of their text. */
  private boolean isWidenedAlike(ColumnPath path, DataType stored) {
    DataType declared = schema.field(path).type();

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
